find_package(Boost 1.71 REQUIRED CONFIG)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

add_library(droves_model STATIC
  compile.cpp draws.cpp joint_couplings.cpp layout.cpp limb_plan.cpp limbs.cpp numbering.cpp overlaps.cpp pairs.cpp
  parameters.cpp schedule.cpp shapes.cpp terrain.cpp)
target_include_directories(droves_model SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})
target_link_libraries(droves_model PUBLIC droves_scene PRIVATE Boost::headers)
