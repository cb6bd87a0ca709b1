#pragma once

#include "kernels/core/random.hpp"
#include "kernels/core/terrain.hpp"
#include "kernels/core/triangle_mesh.hpp"
#include "kernels/sensors/snapshot.hpp"

// What a camera's launches read and write. C is the camera's frame: it looks along x, with z up. The ray of a pixel
// has the direction (1, y, z) there, so a distance along it is a depth.
namespace droves::kernels {

/// A number that may follow one of a world's samples.
template <class Real>
struct Varying {
  Real base = 0;
  Real factor = 0;
  int sample = none;

  [[nodiscard]] DROVES_INLINE Real of(const Real* samples) const {
    return sample == none ? base : base + factor * samples[sample];
  }
};

template <class Real>
struct VaryingVector {
  Varying<Real> parts[3];

  [[nodiscard]] DROVES_INLINE Vec3<Real> of(const Real* samples) const {
    return {parts[0].of(samples), parts[1].of(samples), parts[2].of(samples)};
  }
};

/// A hierarchy of triangles, which all worlds share.
template <class Real>
struct RayMesh {
  const MeshNode<Real>* nodes = nullptr;  ///< from its root on
  const MeshTriangle<Real>* triangles = nullptr;
  const Vec3<Real>* normals = nullptr;  ///< (triangles, 3) at the corners, if it is smooth
};

/// One thing that a camera can see: a collision shape, or else a visual mesh.
template <class Real>
struct Drawable {
  int pose = 0;  ///< in the snapshot, of the frame B that carries it
  int link = 0;  ///< as users number them
  int shape = none;
  bool is_translucent = false;  ///< then every other ray of a pixel passes through it, and it has no shadow
  bool is_own = false;          ///< it belongs to the robot that carries the camera
  VaryingVector<Real> colour{};

  RayMesh<Real> mesh{};
  Pose<Real> X_BS{{{}, 1}, {}};
  Varying<Real> scale{1};
  int variant_sample = none;  ///< it is there only in the worlds in which that sample is `variant`
  int variant = 0;
};

template <class Real>
struct Lighting {
  VaryingVector<Real> direction;  ///< in which the light travels, in W
  Varying<Real> intensity, ambient;
  VaryingVector<Real> sky, ground;
};

template <class Real>
struct Lens {
  int width = 0, height = 0;
  ImageKind kind = ImageKind::depth;
  int pose = none;  ///< in the snapshot, of the frame B that carries it; none for the world
  Pose<Real> X_BL{{{}, 1}, {}};
  VaryingVector<Real> position{};  ///< in L
  Quat<Real> orientation{{}, 1};   ///< in L, before the turn
  VaryingVector<Real> turn{};      ///< roll, pitch and yaw
  Varying<Real> fov{};             ///< between the left edge and the right [rad]
  Real nearest = 0, range = 0;     ///< [m]
  Real noise = 0, bias = 0;        ///< standard deviations, for each pixel and for each episode
  Real noise_growth = 0;           ///< that of a depth d grows by this times d^2 [1/m]
  Real holes = 0;                  ///< the probability that a pixel has no depth
  bool shadows = false;
  bool antialias = false;
  int number = 0;  ///< among the sensors; it keys the noise
};

/// A drawable as one image has it. S is its own frame, scaled so that a mesh has the size of its triangles.
template <class Real>
struct alignas(16) Placed {
  Mat3<Real> R_SC;
  Vec3<Real> eye;  ///< in S
};

/// The pixels that a drawable may cover, ends included.
struct alignas(16) Cover {
  std::int16_t left, right, top, bottom;
  float nearest;  ///< no part of it has less depth [m]
  int drawable;
};

/// A circle around a drawable's shadow, in the plane across the light.
template <class Real>
struct alignas(16) Shade {
  Real x, y;
  Real radius;  ///< negative if the drawable is not there
};

/// What all pixels of one image share.
template <class Real>
struct alignas(16) View {
  Mat3<Real> R_WC;
  Vec3<Real> eye;     ///< in W
  Mat3<Real> R_LC;    ///< the light's frame L has x towards the light
  Real pitch;         ///< of the pixels, at a depth of 1
  Shade<Real> shade;  ///< around all the shadows of drawables
  int covers;
  int is_due;
};

/// The work of one camera on a batch of worlds.
template <class Real>
struct Shot {
  static constexpr int nothing = -2, ground = -1;  ///< in a segmentation

  Lens<Real> lens;
  Lighting<Real> lighting;
  Table<Drawable<Real>> drawables;
  Hulls<Real> hulls;
  Meshes<Real> meshes;
  Terrain<Real> terrain;
  bool has_ground = false;

  int worlds = 0;
  WorldTable<Real> snapshots;
  WorldTable<Real> samples;
  WorldTable<ShapeGeometry<Real>> geometry;
  const RandomKey* keys = nullptr;
  WorldTable<std::uint8_t> due;  ///< cleared as the image is made
  bool all_due = false;

  View<Real>* views = nullptr;      ///< (worlds)
  WorldTable<Placed<Real>> placed;  ///< (drawables)
  WorldTable<Cover> covers;         ///< (2, drawables): of those in sight, the nearest first; and room to sort them
  WorldTable<Shade<Real>> shades;   ///< (drawables), if it has shadows

  void* images = nullptr;      ///< (worlds, height, width) of Real or int32, or (worlds, height, width, 3) of bytes
  Real* intrinsics = nullptr;  ///< (worlds, 3, 3)
  Real* poses = nullptr;       ///< (worlds, 7): X_WC
};

}  // namespace droves::kernels
