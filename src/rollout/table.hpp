#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "droves/simulator.hpp"

namespace droves::rollout {

/// One world's results.
struct Row {
  std::int64_t world = 0;
  std::span<const double> values;  ///< one for each of the table's names
  std::uint32_t status = 0;
};

/// The sampled parameters and the state of a simulator's worlds, as named columns. A view of the live state.
class Table {
 public:
  explicit Table(const Simulator& simulator);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// Visits the worlds in order. They come to the host in blocks, so memory does not grow with their number.
  void for_each_row(const std::function<void(const Row&)>& visit) const;

 private:
  enum Source : std::size_t { samples, positions, velocities };
  struct Column {
    Source source;
    std::size_t index;  ///< on the source's second axis
  };

  void add(std::string name, Source source, int index);
  void add_vector(const std::string& name, std::string_view parts, Source source, int first_index);

  std::vector<Array> sources_;  ///< indexed by Source
  Array status_;
  std::vector<std::string> names_;
  std::vector<Column> columns_;
};

}  // namespace droves::rollout
