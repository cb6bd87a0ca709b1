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

/// A side that sets no value takes the other's. If neither does, friction is 1 and restitution 0.
template <class Real>
DROVES_INLINE Surface<Real> combine(Surface<Real> a, Surface<Real> b, FrictionCombine rule) {
  const bool both_set = a.friction >= 0 && b.friction >= 0;
  const Real friction = both_set ? combine_friction(a.friction, b.friction, rule) : larger(a.friction, b.friction);
  return {friction < 0 ? 1 : friction, larger(larger(a.restitution, b.restitution), Real(0))};
}

}  // namespace droves::kernels
