find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

droves_add_room(policy)
target_include_directories(droves_policy SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(droves_policy PRIVATE droves_backend droves_scene ${CMAKE_DL_LIBS})
droves_optimise_lightly(droves_policy cpu_evaluator.cpp)
# The threads share the worlds, not one product.
target_compile_definitions(droves_policy PRIVATE EIGEN_DONT_PARALLELIZE)

if(DROVES_WITH_CUDA)
  target_sources(droves_policy PRIVATE gpu_evaluator.cu)
  target_compile_definitions(droves_policy PRIVATE DROVES_WITH_CUDA)
  target_link_libraries(droves_policy PRIVATE CUDA::cudart_static)
endif()
