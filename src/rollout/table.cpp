#include "rollout/table.hpp"

#include <algorithm>
#include <utility>

namespace droves::rollout {

Table::Table(const Simulator& simulator)
    : sources_{simulator.samples(), simulator.q(), simulator.v()}, status_(simulator.status()) {
  int sample = 0;
  for (const std::string& name : simulator.sample_names()) add(name, samples, sample++);
  for (const FreeBodyInfo& body : simulator.free_bodies()) {
    add_vector(body.name + ".position", "xyz", positions, body.q_index);
    add_vector(body.name + ".orientation", "xyzw", positions, body.q_index + 3);
    add_vector(body.name + ".velocity", "xyz", velocities, body.v_index);
    add_vector(body.name + ".angular_velocity", "xyz", velocities, body.v_index + 3);
  }
  for (const std::string& name : simulator.joint_names()) {
    add(name + ".position", positions, simulator.joint(name).q_index);
  }
}

void Table::add(std::string name, Source source, int index) {
  names_.push_back(std::move(name));
  columns_.push_back({source, static_cast<std::size_t>(index)});
}

void Table::add_vector(const std::string& name, std::string_view parts, Source source, int first_index) {
  for (const char part : parts) add(name + '.' + part, source, first_index++);
}

void Table::for_each_row(const std::function<void(const Row&)>& visit) const {
  constexpr std::int64_t block_length = 4096;
  const std::int64_t worlds = status_.shape()[0];
  std::vector<std::vector<double>> blocks(sources_.size());
  std::vector<double> values(columns_.size());

  for (std::int64_t first = 0; first < worlds; first += block_length) {
    const std::int64_t count = std::min(block_length, worlds - first);
    const auto fetch = [&](const Array& array) { return array.rows(first, count).values(); };
    std::ranges::transform(sources_, blocks.begin(), fetch);
    const std::vector<double> status = fetch(status_);

    for (std::int64_t row = 0; row < count; ++row) {
      std::ranges::transform(columns_, values.begin(), [&](const Column& column) {
        return blocks[column.source][row * sources_[column.source].shape()[1] + column.index];
      });
      visit({.world = first + row, .values = values, .status = static_cast<std::uint32_t>(status[row])});
    }
  }
}

}  // namespace droves::rollout
