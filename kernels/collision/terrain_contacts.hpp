#pragma once

#include "kernels/collision/piece.hpp"

// One shape's contacts with the terrain.
namespace droves::kernels {

/// A shape's contacts with all pieces, thinned to a few that are deep and spread out.
template <class Real>
struct TerrainContacts {
  static constexpr int most = 8;

  TerrainPoint<Real> points[most + 1];
  int count = 0;

  DROVES_INLINE void add(const TerrainPoint<Real>& point) {
    points[count++] = point;
    // Each is worth its distance from the nearest deeper one that pushes the same way, less what it lacks in depth.
    int least_useful = none;
    Real least = count > most ? boundless<Real> : Real(1e-3);
    DROVES_DO_NOT_UNROLL
    for (int i = count > most ? 1 : count - 1; i < count; ++i) {
      DROVES_DO_NOT_UNROLL
      for (int j = 0; j < i; ++j) {
        const Real distance = norm(points[i].at - points[j].at) + Real(0.1) * norm(points[i].normal - points[j].normal);
        const int shallower = points[j].gap > points[i].gap + clearly_lower<Real> ? j : i;
        const Real worth = count > most ? distance - 50 * larger(points[shallower].gap, Real(0)) : distance;
        least_useful = worth < least ? shallower : least_useful;
        least = smaller(least, worth);
      }
    }
    if (least_useful != none) points[least_useful] = points[count - 1];
    if (least_useful != none || count > most) --count;
  }
};

/// With all but its id. The other body is fixed.
template <class Real>
DROVES_INLINE Contact<Real> contact_at(const MovingShape<Real>& shape, int other_body, const Surface<Real>& surface,
                                       const TerrainPoint<Real>& found) {
  Contact<Real> contact = contact_between(shape.info.body, other_body, surface, shape.velocity.angular);
  contact.at.point = shape.pose.position + found.at;
  contact.at.normal = found.normal;
  contact.at.gap = found.gap;
  contact.at.velocity = axes_along(found.normal) * at_point(shape.velocity, contact.at.point);
  return contact;
}

/// `index` is the shape's.
template <class Real>
DROVES_INLINE Contact<Real> terrain_contact(const MovingShape<Real>& shape, int index,
                                            const TerrainPoint<Real>& found) {
  Contact<Real> contact = contact_at(shape, none, shape.geometry->against_ground, found);
  contact.id = RowId::of_contact(index, none, found.feature);
  return contact;
}

}  // namespace droves::kernels
