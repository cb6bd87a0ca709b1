find_package(Eigen3 3.4 REQUIRED NO_MODULE GLOBAL)

droves_add_room(robot)
target_link_libraries(droves_robot PUBLIC droves_base Eigen3::Eigen)
droves_optimise_lightly(droves_robot)
