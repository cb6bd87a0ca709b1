#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "droves/array.hpp"

namespace droves {

/// All that decides the future of some worlds: positions, velocities, commands and their delays, warm starts,
/// parameters, sensors, random counters and, for an Env, the task. Copies share their memory.
class State {
 public:
  /// One of the arrays that make up a world.
  struct Part {
    std::string name;
    std::int64_t words = 0;  ///< of 32 bits, for each world

    bool operator==(const Part&) const = default;
  };

  /// What a simulator must share with a state to take it, but for the order of the parts and the room for warm starts.
  struct Layout {
    DataType precision = DataType::f32;
    std::uint64_t names = 0;  ///< a hash of the names of the links, joints and samples
    std::vector<Part> parts;

    [[nodiscard]] std::int64_t words() const;
  };

  /// `rows` is (worlds, layout.words()) of u32. Simulator::save and `read` make states.
  State(Layout layout, Array rows);

  /// From a file that `write` made, in this release or an earlier one, to the host. Throws InputError.
  static State read(const std::filesystem::path& file);
  /// The file gets its name only once it is whole. Waits for the work that writes the state.
  void write(const std::filesystem::path& file) const;
  /// The same two without a file. `source` names the bytes in messages.
  static State from_bytes(std::string_view bytes, const std::string& source);
  [[nodiscard]] std::string to_bytes() const;

  [[nodiscard]] std::int64_t worlds() const { return rows_.shape()[0]; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const Array& rows() const { return rows_; }

 private:
  friend class Simulator;

  Layout layout_;
  Array rows_;
  std::string file_;  ///< if it was read from one
  /// Tells what the simulator that saved the rows has room for. One with the same room need not check them.
  std::shared_ptr<std::uint64_t> saved_within_ = std::make_shared<std::uint64_t>();
};

}  // namespace droves
