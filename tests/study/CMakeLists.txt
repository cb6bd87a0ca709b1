droves_add_tests(study_tests droves_bench droves_machine)

# The C++ example of the manual is a test too.
set(manual ${PROJECT_SOURCE_DIR}/docs/embedding.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} manual_text)
string(REGEX MATCH "```cpp\n([^`]*)```" example "${manual_text}")
file(CONFIGURE OUTPUT usage_example.cpp CONTENT "@CMAKE_MATCH_1@" @ONLY)
add_executable(usage_example ${CMAKE_CURRENT_BINARY_DIR}/usage_example.cpp)
target_link_libraries(usage_example PRIVATE droves::droves)
add_test(NAME usage_example COMMAND usage_example WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
