find_package(nlohmann_json 3.9 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)

add_library(droves_rollout STATIC
  benchmark.cpp
  benchmark_report.cpp
  chunks.cpp
  csv.cpp
  facts.cpp
  folder_lock.cpp
  format_1.cpp
  installation.cpp
  launches.cpp
  machine.cpp
  manifest.cpp
  plan.cpp
  ranks.cpp
  result_folder.cpp
  results.cpp
  reuse.cpp
  run.cpp
  scaling.cpp)
target_link_libraries(droves_rollout
  PUBLIC droves_simulator
  PRIVATE droves_analysis droves_backend droves_policy droves_scene
          nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS})
droves_optimise_lightly(droves_rollout chunks.cpp csv.cpp)

if(DROVES_WITH_CUDA)
  set(cuda_version ${CMAKE_CUDA_COMPILER_VERSION})
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " cuda_architectures)
endif()
set_property(SOURCE facts.cpp PROPERTY COMPILE_DEFINITIONS
  DROVES_BUILD_TYPE="$<CONFIG>" DROVES_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  DROVES_CUDA_VERSION="${cuda_version}" DROVES_CUDA_ARCHITECTURES="${cuda_architectures}")

if(DROVES_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3 QUIET COMPONENTS CXX)
endif()
if(DROVES_MPI AND MPI_FOUND)
  message(STATUS "droves: MPI ${MPI_CXX_VERSION} found")
  # installation.cpp knows where it is put.
  add_library(droves_mpi MODULE mpi_plugin.cpp)
  target_link_libraries(droves_mpi PRIVATE MPI::MPI_CXX)
  set_target_properties(droves_mpi PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(droves_rollout droves_mpi)
  if(SKBUILD)
    install(TARGETS droves_mpi LIBRARY DESTINATION droves)
  else()
    install(TARGETS droves_mpi LIBRARY DESTINATION lib/droves)
  endif()
else()
  message(STATUS "droves: building without MPI")
endif()
