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

/// A side that sets no value takes the other's. If neither does, friction is 1 and the rest are 0.
template <class Real>
DROVES_INLINE Surface<Real> combine(Surface<Real> a, Surface<Real> b, FrictionCombine rule) {
  const auto both = [](Real first, Real second, FrictionCombine how, Real otherwise) {
    const Real value = first >= 0 && second >= 0 ? combine_friction(first, second, how) : larger(first, second);
    return value < 0 ? otherwise : value;
  };
  // A product of two lengths would be no length.
  const FrictionCombine for_lengths = rule == FrictionCombine::multiply ? FrictionCombine::min : rule;
  return {both(a.friction, b.friction, rule, 1), both(a.restitution, b.restitution, FrictionCombine::max, 0),
          both(a.torsional_friction, b.torsional_friction, for_lengths, 0),
          both(a.rolling_friction, b.rolling_friction, for_lengths, 0)};
}

}  // namespace droves::kernels
