#pragma once

#include "kernels/collision/piece_sharing.hpp"
#include "kernels/collision/surface.hpp"
#include "kernels/collision/triangle.hpp"

// A world's shapes against fixed meshes of triangles. Most shapes are near no triangle, so the pairs that are wait in a
// queue until the lanes can keep one each. Their triangles are then shared out, as the pieces of terrain are.
namespace droves::kernels {

template <class Real>
DROVES_INLINE ShapeAtMesh<Real> shape_at_mesh(const Model<Real>& model, const World<Real>& world, int index) {
  const ShapePair pair = model.meshes.pairs[index];
  const MovingShape<Real> moving(model, world, pair.a);
  const MovingShape<Real> fixed(model, world, pair.b);
  return {model, moving, fixed, world.between_origins(moving.info.tree, fixed.info.tree)};
}

template <class Real>
DROVES_LARGE bool has_triangle_near(const Model<Real>& model, const World<Real>& world, int index) {
  const auto kind_of = [&](int shape) { return world.value(model.values.geometry, shape).kind; };
  const ShapePair pair = model.meshes.pairs[index];
  if (kind_of(pair.b) != ShapeKind::triangles || kind_of(pair.a) == ShapeKind::absent) return false;
  const ShapeAtMesh<Real> at = shape_at_mesh(model, world, index);
  MeshWalk<Real> walk(model.meshes, at.mesh);
  return at.next_near(walk) != none;
}

/// In world axes.
template <class Real>
DROVES_LARGE void meet_triangle(const Model<Real>& model, const World<Real>& world, int index, int triangle,
                                TerrainContacts<Real>& found) {
  const ShapeAtMesh<Real> at = shape_at_mesh(model, world, index);
  ShapeAtTriangle<Real>(model, at, at.triangle(triangle), triangle, found).collide();
  DROVES_DO_NOT_UNROLL
  for (int k = 0; k < found.count; ++k) {
    found.points[k].at = rotate(at.R_WM, found.points[k].at);
    found.points[k].normal = rotate(at.R_WM, found.points[k].normal);
  }
}

/// The pairs that the lanes keep, as a group for `hand_back`.
template <class Team, class Real>
struct KeptPairs {
  static constexpr int posted_points = ScratchLayout::posted_points;
  static constexpr int ring = 2 * Team::lanes;

  const World<Real>& world;
  int first;  ///< in the queue of pairs
  int count;
  TerrainContacts<Real>& kept;  ///< by this lane

  [[nodiscard]] DROVES_INLINE int index(int i) const { return world.queue()[(first + i) % ring]; }
  [[nodiscard]] DROVES_INLINE TerrainContacts<Real>& found(int /*keeper*/) const { return kept; }
  [[nodiscard]] DROVES_INLINE PostedPoint<Real>& posted(int i) const { return world.posted(i); }
};

/// Finds the contacts of the pair that this lane keeps. Returns synced.
template <class Team, class Real>
DROVES_INLINE void find_mesh_contacts(Team team, const Model<Real>& model, const KeptPairs<Team, Real>& group) {
  const World<Real>& world = group.world;
  MeshWalk<Real> walk;
  DROVES_DO_NOT_UNROLL
  for (bool more = team.lane() < group.count, starts = true; team.any_in_step(more); starts = false) {
    PieceQueue<Team> queue{world.queue() + ScratchLayout::queue_length};
    const ShapeAtMesh<Real> at = shape_at_mesh(model, world, more ? group.index(team.lane()) : 0);
    if (starts && more) walk = {model.meshes, at.mesh};
    DROVES_DO_NOT_UNROLL
    while (team.any_in_step(more) && !team.any_in_step(!queue.has_room())) {
      const int triangle = more ? at.next_near(walk) : none;
      more = triangle != none;
      queue.push_if(team, more, !at.convex.is_capsule(), {triangle, team.lane()});
    }
    team.sync();
    for_each_together(team, queue.size(), team.most(queue.size()), [&](int i, bool mine) {
      const auto item = mine ? queue[i] : typename PieceQueue<Team>::Item{};
      TerrainContacts<Real> own;
      if (mine) meet_triangle(model, world, group.index(item.keeper), item.piece, own);
      hand_back(team, group, own, item.keeper);
    });
    team.sync();  // the queue may be written again
  }
}

/// Calls `work(pair, found)` in all lanes until each pair with a triangle nearby has been some lane's, in the list's
/// order. Reads the bodies' motions. Returns synced.
template <class Team, class Real, class Work>
DROVES_INLINE void for_each_mesh_pair(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                      Work work) {
  const Table<ShapePair>& pairs = model.meshes.pairs;
  int queued = 0;
  int done = 0;
  DROVES_DO_NOT_UNROLL
  for (int first = 0; first < pairs.size || team.any_in_step(done < queued);) {
    team.sync();
    if (first < pairs.size && !team.any_in_step(queued - done >= Team::lanes)) {
      const int index = first + team.lane();
      const bool near = running && index < pairs.size && has_triangle_near(model, world, index);
      const int slot = team.claim_if(near, queued);
      if (near) world.queue()[slot % KeptPairs<Team, Real>::ring] = index;
      first += Team::lanes;
      continue;
    }
    TerrainContacts<Real> found;
    const KeptPairs<Team, Real> group{world, done, smaller(queued - done, int{Team::lanes}), found};
    find_mesh_contacts(team, model, group);
    work(pairs[team.lane() < group.count ? group.index(team.lane()) : 0], found);
    done += group.count;
  }
  team.sync();
}

/// Lists a contact for each point at which a shape is near a mesh. Returns synced.
template <class Team, class Real>
DROVES_INLINE void collide_with_meshes(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                       int& rows) {
  const auto list = [&](ShapePair pair, const TerrainContacts<Real>& found) {
    const MovingShape<Real> moving(model, world, pair.a);
    const Surface<Real>& of_mesh = world.value(model.values.geometry, pair.b).surface;
    const Surface<Real> surface = combine(model, moving.geometry->surface, of_mesh, pair.unset_surface);
    int slot = team.claim(found.count * rows_for(surface), rows);
    DROVES_DO_NOT_UNROLL
    for (int k = 0; k < found.count; ++k) {
      Contact<Real> contact = contact_at(moving, model.shapes[pair.b].body, surface, found.points[k]);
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
