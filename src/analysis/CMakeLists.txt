find_package(nlohmann_json 3.9 REQUIRED)
find_path(BOOST_MATH_INCLUDE_DIR boost/math/special_functions/beta.hpp REQUIRED)

add_library(droves_analysis STATIC
  analysis.cpp charts.cpp effects.cpp intervals.cpp report.cpp statistics.cpp summary.cpp)
droves_optimise_lightly(droves_analysis effects.cpp statistics.cpp)
target_include_directories(droves_analysis SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
target_link_libraries(droves_analysis PRIVATE droves_backend droves_scene nlohmann_json::nlohmann_json)
