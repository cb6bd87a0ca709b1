# Only this program uses cuSOLVER, which a slim toolkit lacks.
if(DROVES_WITH_CUDA AND TARGET CUDA::cusolver)
  add_executable(mass_solve_benchmark benchmarks/mass_solve.cpp)
  target_link_libraries(mass_solve_benchmark PRIVATE droves_simulator CUDA::cusolver CUDA::cudart_static)
endif()

if(DROVES_TESTS)
  add_executable(update_schema update_schema.cpp)
  target_link_libraries(update_schema PRIVATE droves_scene)
  target_compile_options(update_schema PRIVATE -O0)
endif()
