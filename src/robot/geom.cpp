#include "robot/geom.hpp"

#include <algorithm>

namespace droves::scene {
namespace {

Friction within_dimensions(const Friction& friction, int dimensions) {
  return {dimensions >= 3 ? friction.sliding : 0, dimensions >= 4 ? friction.torsional : 0,
          dimensions >= 6 ? friction.rolling : 0};
}

}  // namespace

GeomPair::GeomPair(const std::optional<Geom>& a, const std::optional<Geom>& b, bool in_one_tree)
    : a_(a ? &*a : nullptr), b_(b ? &*b : nullptr) {
  if (!a || !b || a->named->file != b->named->file || (a->tree == b->tree && !in_one_tree)) return;
  const auto added = a->named->added_geoms.find(std::minmax(a->number, b->number));
  if (added != a->named->added_geoms.end()) added_ = added->second;
  is_excluded_ = a->named->excluded_bodies.contains(std::minmax(a->body, b->body));
}

// A shape from elsewhere meets every geom, also one that the file lets collide only in named pairs.
bool GeomPair::may_collide() const {
  if (is_added() || a_ == nullptr || b_ == nullptr) return true;
  return !is_excluded_ && ((a_->type & b_->affinity) != 0 || (b_->type & a_->affinity) != 0);
}

Friction GeomPair::friction() const {
  if (added_) return *added_;
  if (a_ == nullptr && b_ == nullptr) return {};
  if (a_ == nullptr || b_ == nullptr) {
    // The other shape counts as an ordinary geom, whose friction a geom switches off only by its priority.
    const Geom& only = a_ != nullptr ? *a_ : *b_;
    return within_dimensions(only.friction, only.priority > 0 ? only.dimensions : std::max(only.dimensions, 3));
  }
  if (a_->priority != b_->priority) {
    const Geom& higher = a_->priority > b_->priority ? *a_ : *b_;
    return within_dimensions(higher.friction, higher.dimensions);
  }
  const Friction& first = a_->friction;
  const Friction& second = b_->friction;
  return within_dimensions({std::max(first.sliding, second.sliding), std::max(first.torsional, second.torsional),
                            std::max(first.rolling, second.rolling)},
                           std::max(a_->dimensions, b_->dimensions));
}

}  // namespace droves::scene
