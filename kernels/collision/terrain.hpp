#pragma once

#include "kernels/collision/piece_sharing.hpp"

// A world's shapes against terrain, in the team mapping.
namespace droves::kernels {

/// Some of the candidates, as a group for piece_sharing.hpp.
template <class Team, class Real>
struct CandidateGroup {
  static constexpr int posted_points = ScratchLayout::posted_points;

  const Model<Real>& model;
  const World<Real>& world;
  const std::uint16_t* shapes;
  int count;
  int padded_count;
  TerrainContacts<Real>* kept;  ///< by this lane

  [[nodiscard]] DROVES_INLINE int index(int i) const { return i < count ? shapes[i] : 0; }
  [[nodiscard]] DROVES_INLINE MovingShape<Real> shape(int i) const { return {model, world, index(i)}; }
  [[nodiscard]] DROVES_INLINE TerrainContacts<Real>& found(int i) const { return kept[i / Team::lanes]; }
  [[nodiscard]] DROVES_INLINE int* queue() const { return world.queue(); }
  [[nodiscard]] DROVES_INLINE PostedPoint<Real>& posted(int i) const { return world.posted(i); }
};

/// All lanes call it. Does not sync.
template <class Team, class Real>
DROVES_INLINE void list_terrain_contacts(Team team, const Model<Real>& model, const World<Real>& world, int index,
                                         const TerrainContacts<Real>& found, int& rows) {
  const MovingShape<Real> shape(model, world, index);
  int slot = team.claim(found.count * rows_for(shape.geometry->against_ground), rows);
  DROVES_DO_NOT_UNROLL
  for (int k = 0; k < found.count; ++k) list_contact(world, terrain_contact(shape, index, found.points[k]), slot);
}

/// Reads the bodies' motions, and lists contacts where shapes are near the terrain. Does not sync.
template <class Team, class Real>
DROVES_INLINE void collide_with_terrain(Team team, const Model<Real>& model, const World<Real>& world, bool running,
                                        int& rows) {
  int candidates = 0;
  for_each_together(team, model.ground_shapes, model.ground_shapes, [&](int shape, bool mine) {
    const bool near = mine && running && ShapeOverTerrain<Real>(model, {model, world, shape}).low_enough();
    const int slot = team.claim_if(near, candidates);
    if (near) world.candidates()[slot] = static_cast<std::uint16_t>(shape);
  });
  team.sync();

  constexpr int most = most_in_group<Team>;
  const int padded = team.most(candidates);
  DROVES_DO_NOT_UNROLL
  for (int first = 0; first < padded; first += most) {
    TerrainContacts<Real> kept[most / Team::lanes];
    const CandidateGroup<Team, Real> group{model,
                                           world,
                                           world.candidates() + first,
                                           smaller(candidates - first, int{most}),
                                           smaller(padded - first, int{most}),
                                           kept};
    find_terrain_contacts(team, model, group);
    for_each_together(team, group.count, group.padded_count, [&](int i, bool /*mine*/) {
      list_terrain_contacts(team, model, world, group.index(i), group.found(i), rows);
    });
  }
}

}  // namespace droves::kernels
