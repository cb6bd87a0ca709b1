find_package(Catch2 REQUIRED)

add_library(droves_test_files STATIC support/files.cpp)
target_include_directories(droves_test_files PUBLIC .)
target_compile_definitions(droves_test_files PRIVATE DROVES_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_library(droves_test_support STATIC support/main.cpp)
target_link_libraries(droves_test_support PUBLIC droves_test_files Catch2::Catch2)
target_compile_definitions(droves_test_support PUBLIC DROVES_CATCH_MAJOR=${Catch2_VERSION_MAJOR})
target_compile_options(droves_test_support PRIVATE -O0)

# One program from the sources in the calling folder. Test bodies are not worth optimising.
function(droves_add_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE droves_test_support ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_subdirectory(scene)
add_subdirectory(step)
add_subdirectory(analysis)
add_subdirectory(machine)
add_subdirectory(study)
add_subdirectory(c_api)
add_subdirectory(fuzz)
add_subdirectory(package)
