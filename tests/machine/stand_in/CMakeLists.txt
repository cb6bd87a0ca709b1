# The back end's host code, against a stand-in for CUDA's runtime and driver. It has the driver's name, so that it is
# what `dlopen` finds.
add_library(cuda_stand_in SHARED stand_in.cpp)
target_include_directories(cuda_stand_in SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
set_target_properties(cuda_stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

set(under_test cuda/calls.cpp cuda/launch_plan.cpp cuda/runtime.cpp host_memory.cpp memory.cpp stream.cpp)
list(TRANSFORM under_test PREPEND ${PROJECT_SOURCE_DIR}/src/backend/)
add_executable(driver_tests drivers.cpp ${under_test})
target_compile_options(driver_tests PRIVATE -O0)
target_include_directories(driver_tests SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
target_link_libraries(driver_tests PRIVATE cuda_stand_in droves_test_support ${CMAKE_DL_LIBS})
add_test(NAME driver_tests COMMAND driver_tests)
