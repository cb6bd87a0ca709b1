#pragma once

#include "formats/mesh/indexed.hpp"

namespace droves::scene {

/// Takes out the vertices that lie within a flat region or on a straight crease, to within `rounding` [m]. A staircase
/// then has a few triangles for each step, however finely it was meshed. Those vertices stay in the list, unused.
void merge_flat_faces(IndexedMesh& mesh, double rounding);

}  // namespace droves::scene
