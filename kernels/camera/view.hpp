#pragma once

#include "kernels/camera/tables.hpp"
#include "kernels/core/team.hpp"
#include "kernels/sensors/ray_shapes.hpp"

// The first of a camera's two launches. It places the drawables before the lens, and lists those that are in sight.
namespace droves::kernels {

/// In C, by its centre and the vectors from there to three of its faces.
template <class Real>
struct SeenBox {
  Vec3<Real> centre;
  Mat3<Real> arms;

  [[nodiscard]] DROVES_INLINE Vec3<Real> corner(int bits) const {
    const auto side = [&](int bit) { return (bits & bit) != 0 ? Real(1) : Real(-1); };
    return centre + arms.transposed_times({side(1), side(2), side(4)});
  }
};

/// Bounds the part of a box that lies before the lens. A cover that is out of sight has its right before its left.
template <class Real>
DROVES_INLINE Cover cover_of(const SeenBox<Real>& box, const Lens<Real>& lens, Real pitch, int drawable) {
  constexpr Real front = Real(1e-5);  // [m]
  const Real depth = abs(box.arms.x.x) + abs(box.arms.y.x) + abs(box.arms.z.x);
  Cover cover{0, -1, 0, -1, static_cast<float>(box.centre.x - depth * Real(1.001) - front), drawable};
  if (!(box.centre.x + depth > front && box.centre.x - depth < lens.range)) return cover;

  Real least[2] = {boundless<Real>, boundless<Real>};
  Real most[2] = {-boundless<Real>, -boundless<Real>};
  const auto include = [&](Real y, Real z, Real x) {
    const Real scale = -1 / (x * pitch);
    least[0] = smaller(least[0], y * scale), most[0] = larger(most[0], y * scale);
    least[1] = smaller(least[1], z * scale), most[1] = larger(most[1], z * scale);
  };
  DROVES_DO_NOT_UNROLL
  for (int bits = 0; bits < 8; ++bits) {
    const Vec3<Real> p = box.corner(bits);
    if (p.x > front) include(p.y, p.z, p.x);
    for (int bit = 1; bit < 8 && p.x <= front; bit *= 2) {
      const Vec3<Real> q = box.corner(bits ^ bit);
      const Vec3<Real> crossing = p + (q - p) * ((front - p.x) / larger(q.x - p.x, Real(1e-30)));
      if (q.x > front) include(crossing.y, crossing.z, front);
    }
  }
  // Pixel i spans [i, i + 1) from the image's edge. The margin is for rounding.
  const auto pixel = [](Real offset, int count) {
    return static_cast<std::int16_t>(std::floor(clamp(offset + Real(0.5) * Real(count), Real(-1), Real(count))));
  };
  constexpr Real margin = Real(0.05);
  cover.left = larger<std::int16_t>(pixel(least[0] - margin, lens.width), 0);
  cover.right = smaller(pixel(most[0] + margin, lens.width), static_cast<std::int16_t>(lens.width - 1));
  cover.top = larger<std::int16_t>(pixel(least[1] - margin, lens.height), 0);
  cover.bottom = smaller(pixel(most[1] + margin, lens.height), static_cast<std::int16_t>(lens.height - 1));
  if (cover.bottom < cover.top) cover.right = static_cast<std::int16_t>(cover.left - 1);
  return cover;
}

/// X_OC, where O has the world's axes and the snapshot's origin.
template <class Real>
DROVES_INLINE Pose<Real> pose_of_lens(const Lens<Real>& lens, Snapshot<Real> snapshot, const Real* samples) {
  const auto [roll, pitch, yaw] = lens.turn.of(samples);
  const Quat<Real> turn =
      exponential<Real>({0, 0, yaw}) * exponential<Real>({0, pitch, 0}) * exponential<Real>({roll, 0, 0});
  const Pose<Real> X_BC = lens.X_BL * Pose<Real>{lens.orientation * turn, lens.position.of(samples)};
  const Pose<Real> X_OC = lens.pose == none ? X_BC : snapshot.pose(lens.pose) * X_BC;
  // A ray that is not finite would walk off the terrain's grid.
  const Quat<Real> rotation = normalized(X_OC.rotation);
  if (!within(rotation.xyz, 2) || !within(X_OC.position, boundless<Real>)) return {{{}, 1}, {}};
  return {rotation, X_OC.position};
}

/// Writes a drawable's Placed and Shade, and returns its cover.
template <class Real>
DROVES_INLINE Cover place(const Shot<Real>& shot, int world, const View<Real>& view, const Pose<Real>& X_OC,
                          int index) {
  const Drawable<Real>& drawable = shot.drawables[index];
  const Real* samples = shot.samples.of(world);
  const ShapeGeometry<Real>* shape = drawable.shape == none ? nullptr : &shot.geometry.of(world)[drawable.shape];
  Real scale = drawable.scale.of(samples);
  Vec3<Real> centre{};
  Vec3<Real> half_sizes{};
  bool is_there =
      drawable.variant_sample == none || static_cast<int>(samples[drawable.variant_sample]) == drawable.variant;
  if (shape == nullptr) {
    centre = drawable.mesh.nodes->centre * scale;
    half_sizes = drawable.mesh.nodes->half_sizes * scale;
  } else {
    is_there = shape->kind != ShapeKind::absent;
    scale = shape->kind == ShapeKind::triangles ? shot.meshes.scale_of(*shape) : 1;
    half_sizes = shape->half_sizes + Vec3<Real>{1, 1, 1} * shape->radius;
  }

  const Pose<Real> X_OS =
      Snapshot<Real>{shot.snapshots.of(world)}.pose(drawable.pose) * (shape == nullptr ? drawable.X_BS : shape->X_BS);
  const Mat3<Real> R_SC = matrix(normalized(conjugate(X_OS.rotation) * X_OC.rotation));
  const Vec3<Real> eye = rotate(conjugate(X_OS.rotation), X_OC.position - X_OS.position);
  const Real shrink = 1 / scale;
  shot.placed.of(world)[index] = {{R_SC.x * shrink, R_SC.y * shrink, R_SC.z * shrink}, eye * shrink};
  // A lens looks out of the shapes of its own robot.
  if (is_there && drawable.is_own && shape != nullptr && is_convex(shape->kind))
    is_there = distance_to_shape<Real>(shot.hulls, *shape, {eye, {0, 0, 1}}, 1) > 0;

  const SeenBox<Real> box{R_SC.transposed_times(centre - eye),
                          {R_SC.x * half_sizes.x, R_SC.y * half_sizes.y, R_SC.z * half_sizes.z}};
  if (shot.lens.shadows) {
    const Vec3<Real> in_light = view.R_LC * box.centre;
    shot.shades.of(world)[index] = {in_light.y, in_light.z,
                                    is_there && !drawable.is_translucent ? norm(half_sizes) * Real(1.001) : -1};
  }
  return is_there ? cover_of(box, shot.lens, view.pitch, index) : Cover{0, -1, 0, -1, 0, index};
}

/// All lanes call it, synced.
template <class Team, class Real>
DROVES_INLINE Shade<Real> shade_around_all(Team team, const Shade<Real>* shades, int count) {
  Real reach[4] = {-boundless<Real>, -boundless<Real>, -boundless<Real>, -boundless<Real>};
  for_each(team, count, [&](int i) {
    const auto [x, y, radius] = shades[i];
    const Real ends[4] = {x + radius, radius - x, y + radius, radius - y};
    DROVES_UNROLL
    for (int side = 0; side < 4; ++side) reach[side] = radius < 0 ? reach[side] : larger(reach[side], ends[side]);
  });
  DROVES_UNROLL
  for (Real& side : reach) side = team.largest(side);
  if (reach[0] + reach[1] < 0) return {0, 0, -1};
  return {(reach[0] - reach[1]) / 2, (reach[2] - reach[3]) / 2,
          norm(Vec3<Real>{reach[0] + reach[1], reach[2] + reach[3], 0}) / 2};
}

template <class Real>
DROVES_INLINE void report_lens(const Shot<Real>& shot, int world, const View<Real>& view, Quat<Real> R_WC) {
  if (shot.poses == nullptr) return;
  view.eye.store(shot.poses + std::int64_t{world} * 7);
  R_WC.store(shot.poses + std::int64_t{world} * 7 + 3);
  Real* K = shot.intrinsics + std::int64_t{world} * 9;
  Vec3<Real>{1 / view.pitch, 0, Real(shot.lens.width - 1) / 2}.store(K);
  Vec3<Real>{0, 1 / view.pitch, Real(shot.lens.height - 1) / 2}.store(K + 3);
  Vec3<Real>{0, 0, 1}.store(K + 6);
}

/// The team is a whole warp, or a single lane.
template <class Team, class Real>
DROVES_INLINE void set_up_view(Team team, const Shot<Real>& shot, int world) {
  const bool is_due = shot.all_due || *shot.due.of(world) != 0;
  team.sync();  // all have read it
  if (team.lane() == 0 && shot.due.data != nullptr) *shot.due.of(world) = 0;
  if (team.lane() == 0 && !is_due) shot.views[world].is_due = 0;
  if (!is_due) return;

  const Real* samples = shot.samples.of(world);
  const Snapshot<Real> snapshot{shot.snapshots.of(world)};
  const Pose<Real> X_OC = pose_of_lens(shot.lens, snapshot, samples);
  const SinCos<Real> half_fov = sin_cos(shot.lens.fov.of(samples) / 2);
  const Vec3<Real> light = rotate(conjugate(X_OC.rotation), -shot.lighting.direction.of(samples));
  View<Real> view{matrix(X_OC.rotation),
                  snapshot.origin() + X_OC.position,
                  axes_along(light * inverse_sqrt(dot(light, light) + Real(1e-30))),
                  2 * half_fov.sin / (half_fov.cos * Real(shot.lens.width)),
                  {},
                  0,
                  1};

  const int count = shot.drawables.size;
  Cover* sorted = shot.covers.of(world);
  Cover* found = sorted + count;
  for_each_together(team, count, count, [&](int i, bool mine) {
    const Cover cover = mine ? place(shot, world, view, X_OC, i) : Cover{};
    const bool is_in_sight = mine && cover.left <= cover.right;
    const int slot = team.claim_if(is_in_sight, view.covers);
    if (is_in_sight) found[slot] = cover;
  });
  team.sync();

  // What is near hides what is far, which a pixel can then skip.
  for_each(team, view.covers, [&](int i) {
    const Cover cover = found[i];
    int rank = 0;
    for (int j = 0; j < view.covers; ++j)
      rank += found[j].nearest < cover.nearest || (found[j].nearest == cover.nearest && j < i);
    sorted[rank] = cover;
  });
  if (shot.lens.shadows) view.shade = shade_around_all(team, shot.shades.of(world), count);
  if (team.lane() != 0) return;
  shot.views[world] = view;
  report_lens(shot, world, view, X_OC.rotation);
}

}  // namespace droves::kernels
