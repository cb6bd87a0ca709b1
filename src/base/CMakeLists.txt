find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json 3.9 REQUIRED GLOBAL)

droves_add_room(base)
target_link_libraries(droves_base PUBLIC nlohmann_json::nlohmann_json PRIVATE ICU::uc)
droves_optimise_lightly(droves_base)
