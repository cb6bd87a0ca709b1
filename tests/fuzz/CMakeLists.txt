add_library(droves_readers STATIC readers/readers.cpp readers/samples.cpp)
target_link_libraries(droves_readers PUBLIC droves_test_files droves_appearance droves_policy droves_study)
target_compile_options(droves_readers PRIVATE -O0)

droves_add_tests(reader_tests droves_readers)

# Always compiled, so that it cannot rot; only Clang can link it.
add_library(droves_fuzz_entry OBJECT readers/entry.cpp)
target_link_libraries(droves_fuzz_entry PUBLIC droves_readers)
if(DROVES_SANITIZE MATCHES fuzzer)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE droves_fuzz_entry)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  # Every input would light up the physics, and slowly. It keeps its sanitizers.
  target_compile_options(droves_backend PRIVATE -fno-sanitize=fuzzer-no-link)
endif()
