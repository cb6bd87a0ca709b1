find_package(PNG REQUIRED)
find_package(Qhull REQUIRED)
find_package(console_bridge REQUIRED)
find_package(urdfdom REQUIRED)
# urdfdom 4 has already looked for it.
if(NOT TARGET tinyxml2::tinyxml2)
  find_package(tinyxml2 REQUIRED)
endif()

droves_add_room(formats)
target_link_libraries(droves_formats
  PUBLIC droves_robot
  PRIVATE urdfdom::urdfdom_model console_bridge::console_bridge tinyxml2::tinyxml2 Qhull::qhull_r PNG::PNG)
droves_optimise_lightly(droves_formats mesh/flat_faces.cpp mesh/hierarchy.cpp mesh/indexed.cpp mesh/triangles.cpp)
