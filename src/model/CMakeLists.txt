find_package(Boost 1.71 REQUIRED CONFIG)

droves_add_room(model)
target_link_libraries(droves_model PUBLIC droves_scene PRIVATE Boost::headers)
droves_optimise_lightly(droves_model)
