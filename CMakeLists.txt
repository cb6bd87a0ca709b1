cmake_minimum_required(VERSION 3.25)
project(droves VERSION 0.1.0 LANGUAGES CXX)

option(DROVES_CUDA "Build the CUDA back end if a CUDA compiler is found" ON)
option(DROVES_MPI "Build the plug-in for mpirun and srun if MPI is found" ON)
option(DROVES_THIS_CPU "Build the step only for the instruction set of this processor, which is sooner done" OFF)
option(DROVES_TESTS "Build the C++ tests" OFF)
option(DROVES_PYTHON "Build the Python module" OFF)
set(DROVES_SANITIZE "" CACHE STRING "Sanitizers for host code, as for -fsanitize: address,undefined or thread")

include(cmake/compilers.cmake)

# droves_add_room(NAME [EXCEPT SOURCE...]) makes the library droves_NAME of the C++ sources below the calling folder.
function(droves_add_room name)
  cmake_parse_arguments(PARSE_ARGV 1 room "" "" EXCEPT)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(REMOVE_ITEM sources ${room_EXCEPT})
  add_library(droves_${name} STATIC ${sources})
endfunction()

foreach(room base robot scene formats config task appearance load model backend policy simulator inspect search analysis machine
    study bench cli)
  add_subdirectory(src/${room})
endforeach()
include(cmake/examples.cmake)
# The wheel holds only the Python module, which has the command line in it.
if(NOT SKBUILD)
  add_subdirectory(src/c_api)
  add_subdirectory(tools)
  include(cmake/package.cmake)
endif()
if(DROVES_PYTHON)
  add_subdirectory(src/python)
endif()
if(DROVES_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
