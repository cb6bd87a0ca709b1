find_package(OpenMP REQUIRED COMPONENTS CXX)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

add_library(droves_backend STATIC
  cpu/f32.cpp cpu/f64.cpp cpu/instructions.cpp cpu/limbs_f64.cpp cpu/narrow_phase.cpp
  cpu/products.cpp cpu/team_f64.cpp array.cpp array_checks.cpp choose_device.cpp host_memory.cpp memory.cpp
  render.cpp stream.cpp threads.cpp)
target_include_directories(droves_backend SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})
target_link_libraries(droves_backend PRIVATE Eigen3::Eigen OpenMP::OpenMP_CXX)
# Each file is long to compile, and some are for other instructions than the rest.
set_target_properties(droves_backend PROPERTIES UNITY_BUILD OFF)
# Scratch is reused for records of different types, sqrt need not set errno, and no call that passes a vector is left.
target_compile_options(droves_backend PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:-fno-strict-aliasing;-fno-math-errno;-Wno-psabi>")

# Here a vector may span several registers, which makes so much code that -O3 takes many minutes over it.
set_source_files_properties(cpu/limbs_baseline.cpp cpu/limbs_f64.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)

# There the checks for scopes and for null pointers would also double the time. AddressSanitizer finds the second anyway.
if(DROVES_SANITIZE MATCHES address)
  set_property(SOURCE cpu/limbs_baseline.cpp cpu/limbs_f64.cpp APPEND PROPERTY COMPILE_OPTIONS
    -fno-sanitize-address-use-after-scope -fno-sanitize=null,object-size,pointer-overflow,vptr)
endif()

# A record of vectors is larger than what GCC would take apart, and it would copy one in small pieces.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
  set(records --param=sra-max-scalarization-size-Ospeed=4096 --param=early-inlining-insns=2000
    --param=max-early-inliner-iterations=8 -mstringop-strategy=vector_loop)
  set(records_256 ${records} -mmove-max=256 -mstore-max=256)
  set(records_512 ${records} -mmove-max=512 -mstore-max=512 -mprefer-vector-width=512)
endif()

# The f32 step is compiled for each of these instruction sets. Under a sanitizer the same source again would show
# nothing new, and take minutes.
set(instruction_sets baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$" AND NOT DROVES_SANITIZE)
  list(APPEND instruction_sets avx2 avx512)
  if(DROVES_THIS_CPU)
    file(STRINGS /proc/cpuinfo flags REGEX "^flags" LIMIT_COUNT 1)
    set(instruction_sets baseline)
    if(flags MATCHES " avx512vl")
      set(instruction_sets avx512)
    elseif(flags MATCHES " avx2")
      set(instruction_sets avx2)
    endif()
  endif()
endif()
foreach(set IN LISTS instruction_sets)
  target_sources(droves_backend PRIVATE cpu/limbs_${set}.cpp)
  string(TOUPPER ${set} name)
  set_property(SOURCE cpu/f32.cpp APPEND PROPERTY COMPILE_DEFINITIONS DROVES_WITH_${name})
endforeach()
if(instruction_sets MATCHES avx)
  target_sources(droves_backend PRIVATE cpu/team_avx2.cpp)
  target_compile_definitions(droves_backend PRIVATE DROVES_WITH_AVX)
  # Optimised in every build type, as nothing in them may stay a function of its own; see cpu/limbs.hpp.
  set(avx2 -O3 -mavx2 -mfma -mbmi -mbmi2)
  set_source_files_properties(cpu/limbs_avx2.cpp PROPERTIES COMPILE_OPTIONS "${avx2};${records_256}")
  set_source_files_properties(cpu/limbs_avx512.cpp PROPERTIES
    COMPILE_OPTIONS "${avx2};-mavx512f;-mavx512dq;-mavx512vl;${records_512}")
endif()

if(DROVES_WITH_CUDA)
  set(linked_kernels cuda/hand_over_f32.cu cuda/hand_over_f64.cu cuda/limbs_f32.cu cuda/limbs_f64.cu
    cuda/narrow_phase.cu cuda/watch.cu)
  target_sources(droves_backend PRIVATE cuda/backend.cpp cuda/blas.cpp cuda/calls.cpp cuda/launch_plan.cpp cuda/runtime.cpp
    cuda/general_f32.cu cuda/general_f64.cu cuda/render.cu cuda/services_f32.cu cuda/services_f64.cu cuda/small_f32.cu
    ${linked_kernels})
  # f32 division and square root within 2 ulp, in a few instructions each. Sine and cosine stay accurate.
  target_compile_options(droves_backend PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-lineinfo;-ftz=true;-prec-div=false;-prec-sqrt=false>")
  # The limb kernels call what takes minutes to compile, so that is compiled once and linked to them.
  set_source_files_properties(${linked_kernels} PROPERTIES COMPILE_OPTIONS -rdc=true)
  set_target_properties(droves_backend PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON)
  # The static runtime looks for the driver only when it is first called, so the program starts without one.
  target_link_libraries(droves_backend PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
  set_source_files_properties(cuda/blas.cpp PROPERTIES
    COMPILE_DEFINITIONS DROVES_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
else()
  target_sources(droves_backend PRIVATE cuda/absent.cpp)
endif()
