find_path(BOOST_MATH_INCLUDE_DIR boost/math/special_functions/beta.hpp REQUIRED)

droves_add_room(analysis)
droves_optimise_lightly(droves_analysis effects.cpp pairs.cpp statistics.cpp)
target_include_directories(droves_analysis SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
target_link_libraries(droves_analysis PRIVATE droves_backend droves_scene droves_search)
