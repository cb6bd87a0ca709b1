find_package(Eigen3 3.4 REQUIRED NO_MODULE GLOBAL)

add_library(droves_scene INTERFACE)
target_link_libraries(droves_scene INTERFACE Eigen3::Eigen)
