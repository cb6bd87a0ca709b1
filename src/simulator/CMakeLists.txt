find_package(nlohmann_json 3.9 REQUIRED)

add_library(droves_simulator STATIC
  array.cpp
  array_checks.cpp
  choose_device.cpp
  dynamics.cpp
  engine.cpp
  env.cpp
  pending_file.cpp
  queries.cpp
  result_layout.cpp
  room.cpp
  saving.cpp
  sensor_bank.cpp
  simulator.cpp
  state.cpp
  state_checks.cpp
  state_fields.cpp
  state_format_1.cpp
  state_layouts.cpp
  state_records.cpp
  task_bank.cpp
  task_description.cpp
  trial_bank.cpp
  trials.cpp)
target_link_libraries(droves_simulator PRIVATE droves_backend droves_model nlohmann_json::nlohmann_json)
target_compile_definitions(droves_simulator PRIVATE DROVES_VERSION="${PROJECT_VERSION}")
