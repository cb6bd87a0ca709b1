#pragma once

#include "kernels/core/model.hpp"

namespace droves::kernels {

template <class Real>
DROVES_INLINE Real combine_friction(Real a, Real b, FrictionCombine rule) {
  switch (rule) {
    case FrictionCombine::min:
      return smaller(a, b);
    case FrictionCombine::max:
      return larger(a, b);
    case FrictionCombine::average:
      return (a + b) / 2;
    case FrictionCombine::multiply:
      break;
  }
  return a * b;
}

/// A side that sets no value takes the other's. If neither does, it comes from that entry of Model::unset_surfaces.
template <class Real>
DROVES_INLINE Surface<Real> combine(const Model<Real>& model, Surface<Real> a, Surface<Real> b, int unset_surface) {
  const auto both = [](Real first, Real second, FrictionCombine how, Real otherwise) {
    const Real value = first >= 0 && second >= 0 ? combine_friction(first, second, how) : larger(first, second);
    return value < 0 ? otherwise : value;
  };
  const Surface<Real> unset = fetch(model.unset_surfaces[unset_surface]);
  const FrictionCombine rule = model.friction_combine;
  // A product of two lengths would be no length.
  const FrictionCombine for_lengths = rule == FrictionCombine::multiply ? FrictionCombine::min : rule;
  return {both(a.friction, b.friction, rule, unset.friction),
          both(a.restitution, b.restitution, FrictionCombine::max, unset.restitution),
          both(a.torsional_friction, b.torsional_friction, for_lengths, unset.torsional_friction),
          both(a.rolling_friction, b.rolling_friction, for_lengths, unset.rolling_friction)};
}

}  // namespace droves::kernels
