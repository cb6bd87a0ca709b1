#pragma once

#include "kernels/core/limb_tables.hpp"
#include "kernels/core/records.hpp"
#include "kernels/core/terrain.hpp"
#include "kernels/core/triangle_mesh.hpp"

// The flat model: what a step reads and never writes.
namespace droves::kernels {

/// The tables that may vary by world. Stages read them through `World::value`.
template <class Real>
struct WorldValues {
  WorldTable<Environment<Real>> environment;  ///< (1)
  WorldTable<Pose<Real>> placements;          ///< (trees): where each root starts, or is fixed
  WorldTable<BodyInertia<Real>> inertias;     ///< (bodies)
  WorldTable<JointSettings<Real>> settings;   ///< (joints)
  WorldTable<ShapeBound<Real>> bounds;        ///< (shapes)
  WorldTable<ShapeGeometry<Real>> geometry;   ///< (shapes)
};

/// The model's plain numbers.
template <class Real>
struct ModelConstants {
  int nq = 0;
  int nv = 0;
  int joints = 0;
  int chains = 0;
  int moving_trees = 0;
  int ground_shapes = 0;   ///< the first so many shapes can touch the ground
  bool obstacles = false;  ///< shapes can meet terrain or each other
  Solver solver = Solver::automatic;
  bool parallel_rows = false;  ///< Gauss-Seidel relaxes rows that share no tree at once
  bool spin_friction = false;  ///< some surface may have torsional or rolling friction
  int equalities = 0;
  int longest_delay = 0;    ///< [steps]
  int iterations = 0;       ///< of a solver that is not automatic
  Real h = 0;               ///< the time step [s]
  Real inverse_h = 0;       ///< [1/s]
  Real contact_margin = 0;  ///< a contact is made this far from touching, at rest [m]
  FrictionCombine friction_combine = FrictionCombine::min;
  bool springs = false;  ///< some joint may have stiffness
  bool bouncy = false;   ///< some surface may have restitution
  bool random_control = false;
  int control_period = 1;  ///< [steps]
};

/// The constants that go with a Real, which may be a vector.
template <class Real>
using ConstantsFor = ModelConstants<ScalarOf<Real>>;

template <class Real>
struct Model : ModelConstants<Real> {
  Table<TreeInfo<Real>> trees;
  Table<BodyInfo> bodies;
  Table<JointFrame<Real>> frames;              ///< (joints)
  Table<JointCoupling<Real>> joint_couplings;  ///< (joints)
  Table<CommandRange<Real>> command_ranges;    ///< (joints, 3), or empty if none has any
  Table<LinkFrame<Real>> links;
  Table<int> first_link;      ///< (bodies)
  Table<int> listed_links;    ///< those that users see
  Table<Coupling> couplings;  ///< (trees)
  Table<Mimic<Real>> mimics;
  Table<Loop<Real>> loops;
  Table<ShapeInfo> shapes;
  Hulls<Real> hulls;
  Meshes<Real> meshes;
  Terrain<Real> terrain;
  Table<ShapePair> pairs;
  Table<Surface<Real>> unset_surfaces;  ///< what a contact has where neither side sets a value; the first is the usual
  Schedule schedule;
  WorldValues<Real> values;
  LimbTables<Real> limbs;

  /// A joint's target, velocity target or force, for a `part` of 0, 1 or 2, as its drive takes it.
  [[nodiscard]] DROVES_INLINE Real in_range(int joint, int part, Real command) const {
    if (command_ranges.size == 0) [[likely]]
      return command;
    return clamp(command, command_ranges[3 * joint + part].lowest, command_ranges[3 * joint + part].highest);
  }

  [[nodiscard]] DROVES_INLINE int root_of(int tree) const { return this->joints + tree; }
  [[nodiscard]] DROVES_INLINE bool is_root(int body) const { return body >= this->joints; }
};

}  // namespace droves::kernels
