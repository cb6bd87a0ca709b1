#pragma once

#include <cstddef>

#include "kernels/core/rotation.hpp"
#include "kernels/core/spatial.hpp"

// What a team keeps for the world that it is working on. Records have an odd number of 16-byte pieces in f32, so that
// neighbouring lanes fall on different banks of shared memory.
namespace droves::kernels {

template <class Real>
struct alignas(std::is_floating_point_v<Real> ? 2 * sizeof(Real) : alignof(Real)) JointState {
  Real position, velocity;
};

/// A fixed root has one too, with no velocity.
template <class Real>
struct alignas(record_alignment<Real>) RootState {
  Pose<Real> X_WB;
  Spatial<Real> velocity;
};

/// Relative to the tree's origin, and to an observer who moves with that origin's present velocity.
template <class Real>
struct alignas(record_alignment<Real>) BodyMotion {
  Pose<Real> pose;
  Spatial<Real> velocity;
  Spatial<Real> acceleration;  ///< if `v` stayed as it is, less gravity
};

template <class Real>
struct alignas(record_alignment<Real>) BodyLoad {
  RigidInertia<Real> inertia;
  Spatial<Real> bias;  ///< the force that gives the body its BodyMotion::acceleration
};

/// Each stage overwrites the record of the one before.
template <class Real>
union BodyScratch {
  BodyMotion<Real> motion;
  BodyLoad<Real> load;
  Spatial<Real> change;  ///< of velocity, during the back substitution
};

/// A joint's row of the Cholesky factor; see cholesky.hpp.
template <class Real>
struct alignas(record_alignment<Real>) JointFactor {
  Spatial<Real> S;  ///< the motion for a unit of velocity; once factorised, divided by the pivot
  Spatial<Real> U;
};

/// The factor of a free root's 6x6 block, with the inverses of its pivots on the diagonal.
template <class Real>
struct alignas(16) RootFactor {
  Triangle6<Real> L;
};

/// The articulated-body inertia and bias force of a subtree: what is left of it once its dofs are eliminated.
template <class Real>
struct alignas(record_alignment<Real>) ArticulatedBody {
  Triangle6<Real> inertia;
  Spatial<Real> bias;
};

/// Where a loop closes, and how fast it is opening, its error included [m/s].
template <class Real>
struct Closure {
  Pose<Real> frame;
  Vec3<Real> bias;
};

template <class Real>
struct alignas(16) Ball {
  Vec3<Real> centre;
  Real radius;
};

/// Where a shape is near the terrain.
template <class Real>
struct TerrainPoint {
  Vec3<Real> at;  ///< from the shape's centre
  Vec3<Real> normal;
  Real gap;
  int feature;
};

/// On its way to the lane that keeps the shape.
template <class Real>
struct PostedPoint {
  TerrainPoint<Real> point;
  int keeper;
};

/// An array by dof has room for a whole number of these.
template <class Real>
struct alignas(16) FourDofs {
  Vec3<Real> first;
  Real last;
};

/// Which of a joint's bounds the solver watches in this step.
template <class Real>
struct JointWatch {
  MaskOf<Real> drive;
  MaskOf<Real> limits;
};

/// Byte offsets into a team's fast scratch, and into its spill space in main memory.
struct ScratchLayout {
  static constexpr int queue_length = 64;
  static constexpr int posted_points = 8;

  /// The lengths that indices are checked against.
  int joints = 0, trees = 0, chains = 0, shapes = 0, loops = 0, most_rows = 0;

  int joint_states = 0;     ///< (joints)
  int root_states = 0;      ///< (trees)
  int joint_roundoffs = 0;  ///< (joints)
  int root_roundoffs = 0;   ///< (trees)
  int surged = 0;           ///< (1)
  int watches = 0;          ///< (joints)
  int factors = 0;          ///< (joints)
  int root_factors = 0;     ///< (trees)
  int pivots = 0;           ///< (joints): the diagonal, which the factorisation replaces by the inverse pivots
  int by_dof = 0;           ///< (nv): the right-hand side, which becomes w and then dv in place
  int basis = 0;            ///< for each tree, (equalities, dofs + 1)
  int colours = 0;          ///< (trees), if there are obstacles; a reset has its marks in their place
  int colour_starts = 0;    ///< for parallel rows
  int closures = 0;         ///< (loops)
  int rows = 0;             ///< (fast_rows): a contact waits in the place of its row

  // These are dead by the time that the rows are built...
  int bodies = 0;              ///< (bodies)
  int articulated_chains = 0;  ///< (chains); collision detection is done by then, and has the next four in their place
  int candidates = 0;          ///< (ground_shapes)
  int balls = 0;               ///< (shapes), if there are pairs
  int queue = 0;               ///< (queue_length), if there are pairs or terrain; twice that with meshes
  int posted = 0;              ///< (posted_points), if there are meshes or terrain
  // ...and these take their place.
  int earlier_w = 0;  ///< (nv)
  int entries = 0;    ///< (fast_entries)

  int fast_rows = 0;
  int fast_entries = 0;
  int fast_bytes = 0;

  std::size_t spilt_entries = 0;   ///< the spilt rows start at 0
  std::size_t shifts = 0;          ///< (nv)
  std::size_t surges = 0;          ///< (nv)
  std::size_t body_surges = 0;     ///< (bodies)
  std::size_t set_aside_rows = 0;  ///< (all rows)
  std::size_t workspace = 0;       ///< of one stage at a time; see Workspace
  std::size_t spill_bytes = 0;
};

/// Hands out arrays for the time of one stage: from fast memory while they fit, and otherwise from main memory.
struct Workspace {
  std::byte* fast;
  std::size_t fast_bytes;
  std::byte* slow;

  template <class T>
  static constexpr DROVES_INLINE std::size_t bytes_for(std::size_t count) {
    return (count * sizeof(T) + 15) / 16 * 16;
  }

  template <class T>
  DROVES_INLINE T* take(std::size_t count) {
    const std::size_t bytes = bytes_for<T>(count);
    const bool fits = bytes <= fast_bytes;
    std::byte* const taken = fits ? fast : slow;
    fast += fits ? bytes : 0;
    fast_bytes -= fits ? bytes : 0;
    slow += fits ? 0 : bytes;
    return reinterpret_cast<T*>(taken);
  }
};

/// The memory that a team lends to its world.
struct TeamScratch {
  std::byte* fast;
  std::byte* rows;
  std::byte* entries;
  std::byte* shared_rows = rows;  ///< the same; a kernel that is sure that it is shared memory says so here
  std::byte* shared_entries = entries;
  std::byte* spilt_rows;
  std::byte* spilt_entries;

  DROVES_INLINE TeamScratch(const ScratchLayout& layout, std::byte* fast, std::byte* spill)
      : fast(fast),
        rows(fast + layout.rows),
        entries(fast + layout.entries),
        spilt_rows(spill),
        spilt_entries(spill + layout.spilt_entries) {}
};

}  // namespace droves::kernels
