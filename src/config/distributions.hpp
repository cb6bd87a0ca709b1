#pragma once

#include "config/value.hpp"
#include "scene/draw.hpp"

namespace droves::scene {

/// Whether an entry of `randomize` is drawn at each reset.
bool is_at_reset(const Value& entry);

/// What all the draws of an entry have in common. Its bounds are those of the distribution, before the operation.
Draw read_recipe(const Value& entry);

/// Gives a copy of a recipe that has its name and nominal value the bounds of what it can draw. Refuses one that could
/// leave `range`, unless it is normal: that is truncated, which takes a mean that is inside.
void bound_draw(Draw& draw, const Range& range, const std::string& place);

}  // namespace droves::scene
