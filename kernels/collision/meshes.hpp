#pragma once

#include "kernels/collision/surface.hpp"
#include "kernels/collision/triangle.hpp"

// A world's shapes against fixed meshes of triangles. A lane takes one pair. Most shapes are near no triangle, so
// those that are wait in a queue until the lanes have one each.
namespace droves::kernels {

/// Looks for contacts, or with a null `found` only for a triangle that may give some. Returns whether there is one.
template <class Real>
DROVES_LARGE bool meet_mesh(const Model<Real>& model, const MovingShape<Real>& moving, const MovingShape<Real>& fixed,
                            Vec3<Real> origin, TerrainContacts<Real>* found) {
  if (fixed.geometry->kind != ShapeKind::triangles || moving.geometry->kind == ShapeKind::absent) return false;
  const ShapeAtMesh<Real> at(model, moving, fixed, origin);
  MeshWalk<Real> walk(model.meshes, at.mesh);
  MeshTriangle<Real> triangle;
  DROVES_DO_NOT_UNROLL
  for (int index = none; (index = at.next_near(walk, triangle)) != none;) {
    if (found == nullptr) return true;
    ShapeAtTriangle<Real>(model, at, triangle, index, *found).collide();
  }
  if (found == nullptr) return false;
  DROVES_DO_NOT_UNROLL
  for (int k = 0; k < found->count; ++k) {
    found->points[k].at = rotate(at.R_WM, found->points[k].at);
    found->points[k].normal = rotate(at.R_WM, found->points[k].normal);
  }
  return found->count > 0;
}

/// Calls `work(pair, moving, fixed, found)` in all lanes until each pair with a triangle nearby has been some lane's,
/// in the list's order. Reads the bodies' motions. Returns synced.
template <class Team, class Real, class Work>
DROVES_INLINE void for_each_mesh_pair(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                      Work work) {
  const Table<ShapePair>& pairs = model.meshes.pairs;
  constexpr int ring = 2 * Team::lanes;
  int queued = 0;
  int done = 0;
  DROVES_DO_NOT_UNROLL
  for (int first = 0; first < pairs.size || team.any_in_step(done < queued);) {
    const bool culls = first < pairs.size && !team.any_in_step(queued - done >= Team::lanes);
    team.sync();
    const bool mine = culls ? running && first + team.lane() < pairs.size : done + team.lane() < queued;
    const int index = !mine ? 0 : culls ? first + team.lane() : world.queue()[(done + team.lane()) % ring];
    const ShapePair pair = pairs[index];
    const MovingShape<Real> moving(model, world, pair.a);
    const MovingShape<Real> fixed(model, world, pair.b);
    TerrainContacts<Real> found;
    // One lane alone gains nothing by a first look.
    const bool near = (mine && culls && Team::lanes == 1) ||
                      (mine && meet_mesh(model, moving, fixed, world.between_origins(moving.info.tree, fixed.info.tree),
                                         culls ? nullptr : &found));
    team.sync();  // the queue may be written again
    if (culls) {
      const int slot = team.claim_if(near, queued);
      if (near) world.queue()[slot % ring] = index;
      first += Team::lanes;
    } else {
      done = smaller(done + Team::lanes, queued);
      work(pair, moving, fixed, found);
    }
  }
  team.sync();
}

/// Lists a contact for each point at which a shape is near a mesh. Returns synced.
template <class Team, class Real>
DROVES_INLINE void collide_with_meshes(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                       int& rows) {
  const auto list = [&](ShapePair pair, const MovingShape<Real>& moving, const MovingShape<Real>& fixed,
                        const TerrainContacts<Real>& found) {
    const Surface<Real> surface = combine(model, moving.geometry->surface, fixed.geometry->surface, pair.unset_surface);
    int slot = team.claim(found.count * rows_for(surface), rows);
    DROVES_DO_NOT_UNROLL
    for (int k = 0; k < found.count; ++k) {
      Contact<Real> contact = contact_at(moving, fixed.info.body, surface, found.points[k]);
      contact.id = RowId::of_contact(pair.a, pair.b, found.points[k].feature);
      // A point that is not quite on a roller must not take the roller's spin for an approach.
      contact.at.velocity.x = dot(contact.at.normal, at_point(moving.sweep_of(moving.velocity), contact.at.point));
      list_contact(world, contact, slot);
    }
  };
  if (model.meshes.pairs.size > 0) [[unlikely]]
    for_each_mesh_pair(team, model, world, running, list);
}

}  // namespace droves::kernels
