#pragma once

#include <string>
#include <vector>

#include "base/messages.hpp"
#include "base/names.hpp"
#include "formats/urdf/outline.hpp"

namespace droves::scene {

/// Joints that share a doubt, and so share a warning.
class DoubtedJoints {
 public:
  void add(const std::string& name, int line);
  void report(const std::string& file, const std::string& doubt, Warnings& warnings) const;

 private:
  Names names_;
  int first_line_ = 0;
};

/// A number in a cleaned element.
double number_in(const tinyxml2::XMLElement& element, const char* attribute, double if_absent = 0);

/// Refuses joints whose type, axis or limits cannot be used, and warns of doubtful limits.
void check_joints(const std::vector<OutlineEntry>& outline, const std::string& file, Warnings& warnings);

}  // namespace droves::scene
