find_package(PNG REQUIRED)
find_package(Threads REQUIRED)

droves_add_room(study EXCEPT mpi_plugin.cpp)
target_link_libraries(droves_study
  PUBLIC droves_simulator
  PRIVATE droves_analysis droves_backend droves_machine droves_model droves_policy droves_search PNG::PNG
    Threads::Threads ${CMAKE_DL_LIBS})
droves_optimise_lightly(droves_study chunks.cpp csv.cpp)

if(DROVES_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3 QUIET COMPONENTS CXX)
endif()
if(DROVES_MPI AND MPI_FOUND)
  message(STATUS "droves: MPI ${MPI_CXX_VERSION} found")
  # machine/installation.cpp knows where it is put.
  add_library(droves_mpi MODULE mpi_plugin.cpp)
  target_link_libraries(droves_mpi PRIVATE MPI::MPI_CXX)
  set_target_properties(droves_mpi PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(droves_study droves_mpi)
  if(SKBUILD)
    install(TARGETS droves_mpi LIBRARY DESTINATION droves)
  else()
    install(TARGETS droves_mpi LIBRARY DESTINATION lib/droves)
  endif()
else()
  message(STATUS "droves: building without MPI")
endif()
