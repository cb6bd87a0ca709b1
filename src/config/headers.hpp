#pragma once

#include <string>

#include "base/names.hpp"
#include "config/path.hpp"
#include "scene/scene.hpp"

namespace droves::scene {

/// Puts the words of a CSV header, which people write in any letter case, into the case that a scene has them in.
class HeaderSpelling {
 public:
  /// `place` is the header's.
  HeaderSpelling(const Scene& scene, std::string place);

  /// A name or a pattern stays as it is if the scene has it so. Refuses a word that could be either of two names.
  [[nodiscard]] std::string of_name(const std::string& word) const;
  /// The same for the names in a path. Its keys are in lower case.
  [[nodiscard]] Path of_path(Path path) const;

 private:
  Names names_;
  std::string place_;
};

}  // namespace droves::scene
