find_package(Eigen3 3.4 REQUIRED NO_MODULE GLOBAL)
find_package(console_bridge REQUIRED)
find_package(urdfdom REQUIRED)
find_package(yaml-cpp REQUIRED)
# urdfdom 4 has already looked for it.
if(NOT TARGET tinyxml2::tinyxml2)
  find_package(tinyxml2 REQUIRED)
endif()

add_library(droves_scene STATIC
  config.cpp
  inertia_checks.cpp
  config/objects.cpp
  config/overrides.cpp
  config/path.cpp
  config/properties.cpp
  config/randomize.cpp
  config/robots.cpp
  config/settings.cpp
  config/targets.cpp
  config/value.cpp
  config/yaml.cpp
  text/file.cpp
  text/messages.cpp
  text/names.cpp
  text/numbers.cpp
  urdf/clean.cpp
  urdf/joints.cpp
  urdf/outline.cpp
  urdf/urdf.cpp
  urdf/urdfdom.cpp)
target_link_libraries(droves_scene
  PUBLIC Eigen3::Eigen
  PRIVATE urdfdom::urdfdom_model console_bridge::console_bridge tinyxml2::tinyxml2
          # yaml-cpp 0.8 moved its target into a namespace.
          $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
# Loading takes milliseconds either way, and this halves the time to compile it.
target_compile_options(droves_scene PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
