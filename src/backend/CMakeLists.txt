find_package(OpenMP REQUIRED COMPONENTS CXX)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

add_library(droves_backend STATIC
  cpu_avx2.cpp cpu_f32.cpp cpu_f64.cpp cpu_products.cpp memory.cpp stream.cpp threads.cpp)
target_include_directories(droves_backend SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})
target_link_libraries(droves_backend PRIVATE Eigen3::Eigen OpenMP::OpenMP_CXX)
# Each file is long to compile, and one is for other instructions than the rest.
set_target_properties(droves_backend PROPERTIES UNITY_BUILD OFF)
# Scratch is reused for records of different types, and sqrt need not set errno.
target_compile_options(droves_backend PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:-fno-strict-aliasing;-fno-math-errno>")

if(DROVES_SANITIZE)  # the same source again would show nothing new, and take minutes
  set_source_files_properties(cpu_avx2.cpp PROPERTIES COMPILE_DEFINITIONS DROVES_BASELINE_ONLY)
endif()

if(DROVES_WITH_CUDA)
  target_sources(droves_backend PRIVATE
    cuda/backend.cpp cuda/blas.cpp cuda/launch_plan.cpp cuda/runtime.cpp
    cuda/general_f32.cu cuda/general_f64.cu cuda/mesh_f32.cu cuda/scene_f32.cu
    cuda/services_f32.cu cuda/services_f64.cu cuda/walker_f32.cu)
  # f32 division and square root within 2 ulp, in a few instructions each. Sine and cosine stay accurate.
  target_compile_options(droves_backend PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-lineinfo;-ftz=true;-prec-div=false;-prec-sqrt=false>")
  # The static runtime looks for the driver only when it is first called, so the program starts without one.
  target_link_libraries(droves_backend PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
  set_source_files_properties(cuda/blas.cpp PROPERTIES
    COMPILE_DEFINITIONS DROVES_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
else()
  target_sources(droves_backend PRIVATE cuda/absent.cpp)
endif()
