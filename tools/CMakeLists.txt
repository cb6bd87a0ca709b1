find_package(CLI11 2.1 REQUIRED)

add_executable(droves_cli cli/arguments.cpp cli/bench.cpp cli/main.cpp cli/notes.cpp cli/progress_bar.cpp cli/run.cpp)
set_target_properties(droves_cli PROPERTIES OUTPUT_NAME droves)
target_link_libraries(droves_cli PRIVATE droves_rollout CLI11::CLI11)
# Optimising CLI11 takes longer than all the parsing that it will ever do.
set_source_files_properties(cli/arguments.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(SKBUILD)
  install(TARGETS droves_cli RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  install(TARGETS droves_cli RUNTIME)
endif()
