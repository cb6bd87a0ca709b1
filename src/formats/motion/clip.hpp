#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/names.hpp"

// Files of reference motion.
namespace droves::scene {

/// A clip as its file has it.
struct ClipFile {
  std::filesystem::path file;
  /// (frames): the root's position and quaternion, unless the robot is fixed, and then the joints.
  std::vector<std::vector<double>> rows{};
  std::vector<int> lines{};  ///< (frames), of a text file
  std::optional<double> fps{};
  bool has_w_first = false;
  std::optional<double> timed_span{};  ///< from its first row to its last, by a column `time`

  [[nodiscard]] std::string place_of(std::size_t row) const;
};

/// What a file must have.
struct ClipColumns {
  Names joints;
  bool has_root = true;
  std::string root;             ///< the link's name
  bool order_is_given = false;  ///< that of the joints, so that an NPZ need not name them
};

/// The joints are put in the order that is asked for. `place` is where the files are named.
std::vector<ClipFile> read_clips(const std::vector<std::filesystem::path>& files, const ClipColumns& columns,
                                 const std::string& place);

}  // namespace droves::scene
