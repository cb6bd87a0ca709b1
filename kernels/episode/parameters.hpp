#pragma once

#include "kernels/core/model.hpp"
#include "kernels/episode/draw.hpp"

// The numbers of a scene as the user gave them, before links are merged. Any of them may be drawn at random; the
// model's per-world tables are derived from them.
namespace droves::kernels {

/// A number that is fixed, or else one of a world's samples.
template <class Real>
struct Number {
  Real nominal = 0;
  int draw = none;

  DROVES_INLINE Real operator()(const Real* samples) const {
    return draw == none || samples == nullptr ? nominal : samples[draw];
  }
};

template <class Real>
DROVES_INLINE Vec3<Real> vector_of(const Number<Real>* parts, const Real* samples) {
  return {parts[0](samples), parts[1](samples), parts[2](samples)};
}

template <class Real>
struct SurfaceParameters {
  Number<Real> friction, restitution, torsional_friction, rolling_friction;

  DROVES_INLINE Surface<Real> operator()(const Real* samples) const {
    return {friction(samples), restitution(samples), torsional_friction(samples), rolling_friction(samples)};
  }
};

template <class Real>
struct SceneParameters {
  Number<Real> gravity[3];
  Number<Real> control_scale;
  SurfaceParameters<Real> ground;
};

template <class Real>
struct TreeParameters {
  Number<Real> position[3], orientation[4], velocity[3], angular_velocity[3];
  Number<Real> turn[3];  ///< roll, pitch and yaw, after the orientation
  Number<Real> scale, variant;
  int variants = 0;
  bool mass_from_size = false;
  bool redraws = false;  ///< its start is drawn at each reset, so it can be drawn again
  Real footprint = 0;    ///< how far its shapes reach sideways at the start, at a scale of 1 [m]
};

template <class Real>
struct LinkParameters {
  Number<Real> mass, com[3];
  Number<Real> inertia[6];  ///< xx yy zz xy xz yz, at the nominal mass
  SurfaceParameters<Real> surface;
  int solid_shape = none;    ///< if there is one, the inertia is that of this shape
  int first_variant = none;  ///< its alternatives follow the real links in the table
};

template <class Real>
struct JointParameters : JointCoefficients<Number<Real>> {
  Number<Real> position, velocity, rest, stall_torque, delay;
  int mimic = none;  ///< the one that it follows
};

template <class Real>
struct ShapeParameters {
  Pose<Real> X_BS;
  Number<Real> size[3];  ///< radius; radius and length; or the full sizes of a box, or of that around any other kind
  ShapeKind kind;
  int hull;
  int first_variant = none;  ///< as for links
  int unset_ground = 0;      ///< for its contacts with the ground, in Model::unset_surfaces
};

/// A sample that users may write: a column of one of their arrays.
template <class Real>
struct Writable {
  WorldTable<Real> column;
  int draw;
  Real lowest, highest;
};

template <class Real>
struct Parameters {
  Table<SceneParameters<Real>> scene;  ///< (1)
  Table<TreeParameters<Real>> trees;
  Table<LinkParameters<Real>> links;
  Table<JointParameters<Real>> joints;
  Table<ShapeParameters<Real>> shapes;
  Table<Draw> draws;
  Design design;
  bool redraws = false;  ///< for some tree
  Table<Writable<Real>> writables{};
  std::uint32_t* written = nullptr;  ///< (worlds, writables): not 0 once a user has written it
};

}  // namespace droves::kernels
