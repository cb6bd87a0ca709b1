#pragma once

#include <optional>
#include <vector>

#include "kernels/core/limb_tables.hpp"

namespace droves::model {

/// A tree cut into a trunk and limbs; see kernels/core/limb_tables.hpp.
struct LimbPlan {
  int size;  ///< in `limb_sizes`
  /// For each lane, the model's body for each of its own, or none for padding.
  std::vector<std::vector<int>> bodies;
  std::vector<int> attachments;  ///< for each lane
  int trunk_limb;
};

/// For the bodies of one tree, whose root is the last. Takes the first size that holds it, and the shortest spine
/// with which it does.
std::optional<LimbPlan> plan_limbs(const std::vector<kernels::BodyInfo>& bodies);

}  // namespace droves::model
