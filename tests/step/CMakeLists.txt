find_package(Threads REQUIRED)

droves_add_tests(step_tests droves_simulator droves_backend droves_model Threads::Threads)
# The step is compiled into this file, and is too slow unoptimised.
set_source_files_properties(threaded_backend.cpp PROPERTIES COMPILE_OPTIONS -O1)
