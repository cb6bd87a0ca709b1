find_package(nlohmann_json 3.9 REQUIRED)

add_library(droves_rollout STATIC
  benchmark.cpp
  benchmark_report.cpp
  csv.cpp
  failures.cpp
  launches.cpp
  result_folder.cpp
  run.cpp
  summary.cpp
  table.cpp)
target_link_libraries(droves_rollout PUBLIC droves_simulator PRIVATE nlohmann_json::nlohmann_json)
