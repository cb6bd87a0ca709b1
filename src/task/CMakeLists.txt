droves_add_room(task)
target_link_libraries(droves_task PUBLIC droves_config)
droves_optimise_lightly(droves_task motion/library.cpp)
