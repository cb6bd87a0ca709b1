droves_add_tests(machine_tests droves_machine droves_backend)
add_test(NAME default_architectures COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/architectures.cmake)

if(DROVES_WITH_CUDA)
  add_subdirectory(stand_in)
endif()
