find_package(OpenMP REQUIRED COMPONENTS CXX)

droves_add_room(machine)
target_link_libraries(droves_machine PRIVATE droves_backend droves_simulator OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
droves_optimise_lightly(droves_machine)

if(DROVES_WITH_CUDA)
  set(cuda_version ${CMAKE_CUDA_COMPILER_VERSION})
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " cuda_architectures)
endif()
target_compile_definitions(droves_machine PRIVATE
  DROVES_BUILD_TYPE="$<CONFIG>" DROVES_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  DROVES_CUDA_VERSION="${cuda_version}" DROVES_CUDA_ARCHITECTURES="${cuda_architectures}")
