#pragma once

#include "formats/mesh/polytope.hpp"
#include "robot/tree.hpp"

namespace droves::scene {

/// Fractions of a hull's volume that its mesh leaves empty and open to the outside.
struct Cavity {
  double empty = 0;
  double walled = 0;  ///< the part of that which has the mesh on opposite sides, as in a bowl or a ring
};

/// `corners` are those of the mesh's triangles, in the hull's frame.
Cavity cavity_of(const Hull& hull, const Points& corners);

/// Whether all the triangles lie on the hull, to within its error.
bool lies_on(const Hull& hull, const Points& corners);

}  // namespace droves::scene
