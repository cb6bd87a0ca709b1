#pragma once

#include "kernels/collision/surface.hpp"
#include "kernels/core/angles.hpp"
#include "kernels/core/spatial.hpp"
#include "kernels/core/world.hpp"
#include "kernels/episode/parameters.hpp"
#include "kernels/episode/tile.hpp"

namespace droves::kernels {

/// The inertia of a solid shape of unit mass about its centre [m^2].
template <class Real>
DROVES_INLINE Sym3<Real> solid_inertia(ShapeKind kind, Vec3<Real> size) {
  const Vec3<Real> square{size.x * size.x, size.y * size.y, size.z * size.z};
  if (kind == ShapeKind::box) {
    return {(square.y + square.z) / 12, (square.x + square.z) / 12, (square.x + square.y) / 12, 0, 0, 0};
  }
  // A cylinder and two half balls, which share the mass by volume. A sphere has length 0.
  const Real barrel = kind == ShapeKind::cylinder ? 1 : size.y / (size.y + size.x * 4 / 3);
  const Real caps = 1 - barrel;
  const Real along = square.x * (barrel / 2 + caps * 2 / 5);
  const Real across =
      barrel * (square.x / 4 + square.y / 12) + caps * (square.x * 2 / 5 + square.y / 4 + size.x * size.y * 3 / 8);
  return {across, across, along, 0, 0, 0};
}

/// The entries of the model's per-world tables, from one world's samples, or from the nominal values if there are none.
template <class Real>
struct Derivation {
  const Model<Real>& model;
  const Parameters<Real>& parameters;
  const Real* samples;
  const WorldData<Real>* world = nullptr;  ///< for its place on the terrain

  [[nodiscard]] DROVES_INLINE Environment<Real> environment() const {
    const SceneParameters<Real>& scene = parameters.scene[0];
    return {vector_of(scene.gravity, samples), scene.control_scale(samples)};
  }

  /// Not of unit length.
  [[nodiscard]] DROVES_INLINE Quat<Real> orientation(int t) const {
    return {vector_of(parameters.trees[t].orientation, samples), parameters.trees[t].orientation[3](samples)};
  }
  /// A user may write a quaternion of zeros.
  [[nodiscard]] DROVES_INLINE bool has_orientation(int t) const { return squared_norm(orientation(t)) > Real(1e-12); }

  [[nodiscard]] DROVES_INLINE Pose<Real> placement(int t) const {
    const TreeParameters<Real>& tree = parameters.trees[t];
    Vec3<Real> position = vector_of(tree.position, samples);
    if (model.terrain.exists()) {
      if (model.terrain.starts.size > 0)
        position = position + (world == nullptr ? model.terrain.starts[0] : tile_centre(model, *world, samples));
      position.z += model.terrain.highest_around(position.x, position.y, tree.footprint * tree.scale(samples));
    }
    const Quat<Real> rotation = has_orientation(t) ? normalized(orientation(t)) : Quat<Real>{{}, 1};
    const Vec3<Real> turn = vector_of(tree.turn, samples);
    return {dot(turn, turn) > 0 ? from_roll_pitch_yaw(turn) * rotation : rotation, position};
  }

  /// An entry of a table of links or shapes, or that of the tree's variant in its place.
  template <class Entry>
  [[nodiscard]] DROVES_INLINE const Entry& chosen(const Table<Entry>& table, int index, int t) const {
    const TreeParameters<Real>& tree = parameters.trees[t];
    if (table[index].first_variant == none) return table[index];
    return table[table[index].first_variant + clamp(static_cast<int>(tree.variant(samples)), 0, tree.variants - 1)];
  }

  /// In its body's frame.
  [[nodiscard]] DROVES_INLINE BodyInertia<Real> link_inertia(int l) const {
    const int t = model.bodies[model.links[l].body].tree;
    const LinkParameters<Real>& link = chosen(parameters.links, l, t);
    const Real scale = parameters.trees[t].scale(samples);
    const Number<Real>& drawn = parameters.links[l].mass;
    Real mass = drawn.draw == none ? link.mass.nominal : drawn(samples);
    if (drawn.draw == none && parameters.trees[t].mass_from_size) mass *= scale * scale * scale;

    Sym3<Real> I{link.inertia[0](samples), link.inertia[1](samples), link.inertia[2](samples),
                 link.inertia[3](samples), link.inertia[4](samples), link.inertia[5](samples)};
    if (link.solid_shape != none) {
      const ShapeParameters<Real>& shape = parameters.shapes[link.solid_shape];
      I = solid_inertia(shape.kind, vector_of(shape.size, samples)) * mass;
    } else if (mass != link.mass.nominal && link.mass.nominal > 0) {
      I = I * (mass / link.mass.nominal);
    }
    const Pose<Real>& X_BL = model.links[l].X_BL;
    return {mass, X_BL * (vector_of(link.com, samples) * scale), rotate(matrix(X_BL.rotation), I * (scale * scale))};
  }

  /// Merges the welded links one by one, each time about the joint centre of mass, so that nothing cancels.
  [[nodiscard]] DROVES_INLINE BodyInertia<Real> inertia(int body) const {
    BodyInertia<Real> whole{};
    for (int l = model.first_link[body]; l != none; l = model.links[l].next_in_body) {
      const BodyInertia<Real> link = link_inertia(l);
      const Real mass = whole.mass + link.mass;
      const Real share = mass > 0 ? link.mass / mass : 0;
      const Vec3<Real> apart = link.com - whole.com;
      whole = {mass, whole.com + apart * share,
               whole.rotational + link.rotational + point_inertia(whole.mass * share, apart)};
    }
    return whole;
  }

  [[nodiscard]] DROVES_INLINE JointState<Real> start_of_joint(int j) const {
    const JointParameters<Real>& joint = parameters.joints[j];
    if (joint.mimic == none) return {joint.position(samples), joint.velocity(samples)};
    const Mimic<Real>& mimic = model.mimics[joint.mimic];
    const JointParameters<Real>& leader = parameters.joints[mimic.leader];
    return {mimic.multiplier * leader.position(samples) + mimic.offset, mimic.multiplier * leader.velocity(samples)};
  }

  [[nodiscard]] DROVES_INLINE JointSettings<Real> settings(int j) const {
    const JointParameters<Real>& joint = parameters.joints[j];
    JointSettings<Real> settings{};
    constexpr int coefficients = sizeof(JointCoefficients<Real>) / sizeof(Real);
    DROVES_UNROLL
    for (int i = 0; i < coefficients; ++i)
      reinterpret_cast<Real*>(&settings)[i] = reinterpret_cast<const Number<Real>*>(&joint)[i](samples);
    const Real stall_torque = joint.stall_torque(samples);
    settings.droop = stall_torque < boundless<Real> ? settings.velocity_limit / stall_torque : 0;
    settings.delay =
        clamp(static_cast<int>(joint.delay(samples) * model.inverse_h + Real(0.5)), 0, model.longest_delay);
    settings.rest = joint.rest(samples);
    return settings;
  }

  [[nodiscard]] DROVES_INLINE ShapeGeometry<Real> geometry(int s) const {
    const ShapeInfo info = model.shapes[s];
    const ShapeParameters<Real>& shape = chosen(parameters.shapes, s, info.tree);
    const Real scale = parameters.trees[info.tree].scale(samples);
    const Vec3<Real> size = vector_of(shape.size, samples) * scale;
    const Surface<Real> surface = parameters.links[info.link].surface(samples);
    const bool rounded = shape.kind == ShapeKind::sphere || shape.kind == ShapeKind::capsule;
    Vec3<Real> box = size;
    if (rounded) box = {0, 0, size.y};
    if (shape.kind == ShapeKind::cylinder) box = {2 * size.x, 2 * size.x, size.y};
    return {.X_BS = {shape.X_BS.rotation, shape.X_BS.position * scale},
            .radius = rounded ? size.x : 0,
            .half_sizes = box * Real(0.5),
            .kind = shape.kind,
            .hull = static_cast<std::int16_t>(shape.hull),
            .against_ground = combine(model, surface, parameters.scene[0].ground(samples), shape.unset_ground),
            .surface = surface};
  }

  /// The capsule lies along the shape's longest side, or a cylinder's axis.
  [[nodiscard]] DROVES_INLINE ShapeBound<Real> bound(int s) const {
    const ShapeGeometry<Real> shape = geometry(s);
    const Vec3<Real> half = shape.half_sizes;
    Vec3<Real> reach{0, 0, half.z};
    Real radius = half.x;
    if (shape.kind != ShapeKind::cylinder) {
      if (larger(half.x, half.y) > half.z)
        reach = half.x > half.y ? Vec3<Real>{half.x, 0, 0} : Vec3<Real>{0, half.y, 0};
      radius = shape.radius + norm(half - reach);
    }
    if (shape.kind == ShapeKind::absent) radius = -boundless<Real>;
    return {shape.X_BS * -reach, radius, shape.X_BS * reach, static_cast<std::int16_t>(model.shapes[s].body),
            static_cast<std::int16_t>(model.shapes[s].tree)};
  }

  /// Calls `visit(table, size, entry)` for each per-world table of `values`, where `entry(i)` derives an entry.
  template <class Values, class Visitor>
  DROVES_INLINE void for_each_table(Values& values, Visitor visit) const {
    visit(values.environment, 1, [&](int /*only*/) { return environment(); });
    visit(values.placements, model.trees.size, [&](int t) { return placement(t); });
    visit(values.inertias, model.bodies.size, [&](int b) { return inertia(b); });
    visit(values.settings, model.joints, [&](int j) { return settings(j); });
    visit(values.bounds, model.shapes.size, [&](int s) { return bound(s); });
    visit(values.geometry, model.shapes.size, [&](int s) { return geometry(s); });
  }

  /// Writes the tables that vary by world. Does not sync.
  template <class Team>
  DROVES_INLINE void write_tables(Team team, const World<Real>& world) const {
    for_each_table(model.values, [&](const auto& table, int size, auto entry) {
      for_each(team, table.varies() ? size : 0, [&](int i) { table.of(world.index())[i] = entry(i); });
    });
  }
};

template <class Real>
DROVES_INLINE Derivation<Real> derivation_for(const Model<Real>& model, const Parameters<Real>& parameters,
                                              const World<Real>& world) {
  return {model, parameters, world.slice(world.batch().samples, parameters.draws.size), &world};
}

}  // namespace droves::kernels
