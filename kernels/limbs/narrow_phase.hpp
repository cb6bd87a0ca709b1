#pragma once

#include "kernels/collision/ground.hpp"
#include "kernels/collision/pair.hpp"

#include "kernels/dynamics/kinematics.hpp"
#include "kernels/limbs/contact_list.hpp"

// The limb mapping's narrow phase, which contact_list.hpp declares. A back end instantiates it in one file.
namespace droves::kernels {

template <class Team, class Real>
struct WorkGroup {
  static constexpr int posted_points = std::extent_v<decltype(TerrainWork<Team, Real>::posted)>;

  TerrainWork<Team, Real>& work;
  int count;
  int padded_count = count;

  [[nodiscard]] DROVES_INLINE const MovingShape<Real>& shape(int i) const { return work.shapes[i < count ? i : 0]; }
  [[nodiscard]] DROVES_INLINE TerrainContacts<Real>& found(int i) const { return work.found[i]; }
  [[nodiscard]] DROVES_INLINE int* queue() const { return work.queue; }
  [[nodiscard]] DROVES_INLINE PostedPoint<Real>& posted(int i) const { return work.posted[i]; }
};

template <class Team, class Real>
DROVES_SEPARATE void collide_with_pieces(const Model<Real>& model, TerrainWork<Team, Real>& work, int count) {
  for_each(Team{}, count, [&](int i) { work.found[i].count = 0; });
  Team::sync();
  find_terrain_contacts(Team{}, model, WorkGroup<Team, Real>{work, count});
}

template <class Real>
DROVES_SEPARATE int collide_with_plane(const RobotPlace<Real>& robot, int shape, int body,
                                       const MovingBody<Real>& moving, ContactList<Real> list) {
  const Model<Real>& model = robot.model;
  const MovingShape<Real> placed = moving_shape(robot, shape, moving);
  const ShapeGeometry<Real> geometry = fetch(*placed.geometry);
  const OverGround<Real> over(moving.motion, robot.root);
  const GroundFeatures<Real> features{model, over, geometry, geometry.kind};
  DROVES_DO_NOT_UNROLL
  for (FeatureList near = features.near(ground_margin(model, placed)); near.count > 0;) {
    const unsigned feature = near.pop();
    list.add(RowId::of_contact(shape, none, static_cast<int>(feature)), body,
             over.contact(features.offset(feature), geometry.radius, geometry.against_ground));
  }
  return list.count;
}

template <class Real>
DROVES_SEPARATE int collide_bodies(const RobotPlace<Real>& robot, TableRange pairs, int body,
                                   const MovingBody<Real>& moving, const MovingBody<Real>& other,
                                   ContactList<Real> list) {
  const Model<Real>& model = robot.model;
  const WorldData<Real> world(robot.batch, robot.world);
  const Vec3<Real> gravity = world.value(model.values.environment).gravity;
  const auto moving_of = [&](int b) -> const MovingBody<Real>& { return b == body ? moving : other; };
  const auto motion_of = [&](int b) -> const BodyMotion<Real>& { return moving_of(b).motion; };
  const auto swept = [&](int shape) {
    const ShapeBound<Real> bound = fetch(world.value(model.values.bounds, shape));
    return swept_capsule(model, motion_of(bound.body).pose, motion_of(bound.body).velocity - other.motion.velocity,
                         bound.from, bound.to, bound.radius);
  };
  DROVES_DO_NOT_UNROLL
  for (int i = pairs.first; i < pairs.first + pairs.count; ++i) {
    const ShapePair pair = model.limbs.pairs[i];
    if (pairs.count > 1 && !robot.surged && !capsules_overlap(swept(pair.a), swept(pair.b))) continue;
    PlacedPair<Real> placed({model, world, pair.a, motion_of(model.shapes[pair.a].body), robot.root},
                            {model, world, pair.b, motion_of(model.shapes[pair.b].body), robot.root}, {});
    if (robot.surged) placed.set_surges(moving_of(placed.a.info.body).surge, moving_of(placed.b.info.body).surge);
    if (!(placed.first().is_capsule() && placed.second().is_capsule()) && !placed.boxes_may_touch(model)) continue;
    const PairContacts<Real> found(
        model, placed, pair, gravity, /*wanted=*/true, [&](const MovingShape<Real>& shape, Vec3<Real> p) {
          return path_curvature(motion_of(shape.info.body), gravity * model.limbs.weight_share, p);
        });
    found.for_each_contact([&](const Contact<Real>& contact) { list.add(contact.id, none, contact.at); });
  }
  return list.count;
}

}  // namespace droves::kernels
