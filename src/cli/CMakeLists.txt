find_package(CLI11 2.1 REQUIRED)

# A library, since the Python module runs the command line too, for controllers in Python.
droves_add_room(commands EXCEPT main.cpp)
target_link_libraries(droves_commands PUBLIC droves_bench PRIVATE droves_inspect droves_machine CLI11::CLI11)
droves_optimise_lightly(droves_commands)
# Optimising CLI11 takes longer than all the parsing that it will ever do.
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(NOT SKBUILD)
  add_executable(droves_cli main.cpp)
  set_target_properties(droves_cli PROPERTIES OUTPUT_NAME droves)
  target_link_libraries(droves_cli PRIVATE droves_commands)
  install(TARGETS droves_cli RUNTIME)
endif()
