add_library(droves_simulator STATIC array.cpp array_checks.cpp choose_device.cpp dynamics.cpp engine.cpp queries.cpp sensor_bank.cpp simulator.cpp)
target_link_libraries(droves_simulator PRIVATE droves_backend droves_model)
target_compile_definitions(droves_simulator PRIVATE DROVES_VERSION="${PROJECT_VERSION}")
