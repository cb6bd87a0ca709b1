find_package(OpenMP REQUIRED COMPONENTS CXX)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

add_library(droves_backend STATIC cpu.cpp memory.cpp)
target_include_directories(droves_backend SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})
target_link_libraries(droves_backend PRIVATE OpenMP::OpenMP_CXX)
# Scratch is reused for records of different types, and sqrt need not set errno.
target_compile_options(droves_backend PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:-fno-strict-aliasing;-fno-math-errno>")

if(DROVES_WITH_CUDA)
  target_sources(droves_backend PRIVATE
    cuda/backend.cpp cuda/launch_plan.cpp cuda/runtime.cpp
    cuda/general_f32.cu cuda/general_f64.cu cuda/services.cu cuda/walker_f32.cu)
  # f32 division and square root within 2 ulp, in a few instructions each. Sine and cosine stay accurate.
  target_compile_options(droves_backend PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-lineinfo;-ftz=true;-prec-div=false;-prec-sqrt=false>")
  # The static runtime looks for the driver only when it is first called, so the program starts without one.
  target_link_libraries(droves_backend PRIVATE CUDA::cudart_static)
else()
  target_sources(droves_backend PRIVATE cuda/absent.cpp)
endif()
