find_package(yaml-cpp REQUIRED)

droves_add_room(config)
# yaml-cpp 0.8 moved its target into a namespace.
target_link_libraries(droves_config
  PUBLIC droves_formats droves_scene PRIVATE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
droves_optimise_lightly(droves_config)
# A fused multiply-add would round generated heights differently on some processors.
target_compile_options(droves_config PRIVATE -ffp-contract=off)
