cmake_minimum_required(VERSION 3.25)
project(droves VERSION 0.1.0 LANGUAGES CXX)

option(DROVES_CUDA "Build the CUDA back end if a CUDA compiler is found" ON)
option(DROVES_TESTS "Build the C++ tests" OFF)
option(DROVES_PYTHON "Build the Python module" OFF)
set(DROVES_SANITIZE "" CACHE STRING "Sanitizers for host code, as for -fsanitize: address,undefined or thread")

include(cmake/compilers.cmake)

add_subdirectory(src/scene)
# Parts that are still being written join the build as they appear.
foreach(part src/model src/backend src/simulator src/rollout tools)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
if(DROVES_PYTHON)
  add_subdirectory(src/python)
endif()
if(DROVES_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
