find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

droves_add_room(scene)
target_include_directories(droves_scene SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})
target_link_libraries(droves_scene PUBLIC droves_robot)
droves_optimise_lightly(droves_scene)
