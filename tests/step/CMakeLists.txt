find_package(Threads REQUIRED)

droves_add_tests(step_tests droves_simulator droves_backend droves_model Threads::Threads)
# The step is compiled into this file, and is too slow unoptimised.
set_source_files_properties(threaded_backend.cpp PROPERTIES COMPILE_OPTIONS -O1)

get_target_property(backend_definitions droves_backend COMPILE_DEFINITIONS)
if(DROVES_WITH_AVX IN_LIST backend_definitions)
  add_test(NAME avx_code_is_local COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=$<TARGET_OBJECTS:droves_backend>"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/local_code.cmake)
endif()

# Built on request. All that the threaded team runs is compiled into these files, so the libraries need no sanitizer.
if(NOT DROVES_SANITIZE)
  add_executable(race_tests EXCLUDE_FROM_ALL helpers.cpp task.cpp team.cpp threaded_backend.cpp study.cpp)
  target_compile_options(race_tests PRIVATE -O0 -g1 -UNDEBUG -fsanitize=thread)
  target_link_options(race_tests PRIVATE -fsanitize=thread)
  target_link_libraries(race_tests PRIVATE droves_test_support droves_simulator droves_backend droves_model Threads::Threads)
  set_target_properties(race_tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()
