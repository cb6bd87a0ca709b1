add_library(droves_c_api OBJECT arrays.cpp call.cpp config.cpp env.cpp simulator.cpp state.cpp stream.cpp)
target_link_libraries(droves_c_api PRIVATE droves_simulator)
target_compile_definitions(droves_c_api PRIVATE DROVES_VERSION="${PROJECT_VERSION}")
droves_optimise_lightly(droves_c_api)
