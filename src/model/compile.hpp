#pragma once

#include "model/flat_model.hpp"

namespace droves::scene {
struct Scene;
}

namespace droves::model {

/// Flattens a scene for teams of at least `schedule_width` lanes, and `with_limbs` also for the limb mapping.
/// Throws InputError if it is too large.
template <class Real>
FlatModel<Real> compile(const scene::Scene& scene, int schedule_width, bool with_limbs = false);

}  // namespace droves::model
