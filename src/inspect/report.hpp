#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "scene/scene.hpp"

namespace droves::inspection {

/// What `inspect` tells, in either format.
struct Report {
  const scene::Scene& scene;
  std::vector<std::string> warnings;
  std::int64_t nq = 0;
  std::int64_t nv = 0;
  std::size_t bytes_per_world = 0;  ///< in f32
};

std::string text_report(const Report& report);
std::string json_report(const Report& report);

double total_mass(const scene::Tree& tree);
int count_dofs(const scene::Tree& tree);
/// The nearest link above `link` that users can see, or null for the root.
const scene::Link* visible_parent(const scene::Tree& tree, const scene::Link& link);
/// The joints between `link` and that parent, from the parent on: none for a weld, several for a planar joint.
std::vector<std::string> joints_above(const scene::Tree& tree, const scene::Link& link);

/// `revolute`, `continuous` or `prismatic`.
std::string kind_name(const scene::Joint& joint);
std::string kind_name(const scene::Shape& shape);
/// The sizes as a config gives them; for a hull, those of the box around it.
std::vector<double> sizes_of(const scene::Shape& shape);

}  // namespace droves::inspection
