#pragma once

#include "kernels/camera/tables.hpp"
#include "kernels/sensors/ray_mesh.hpp"
#include "kernels/sensors/ray_terrain.hpp"

// What one ray of an image meets, and the colour that it has there.
namespace droves::kernels {

template <class Real>
struct PixelHit {
  Real depth;
  int drawable;  ///< or as in Shot
  int triangle;
  Vec3<Real> ground_normal;  ///< in W
};

/// One world's image.
template <class Real>
class Sight {
 public:
  DROVES_INLINE Sight(const Shot<Real>& shot, int world) : shot_(shot), view_(shot.views[world]), world_(world) {}

  /// In C, through a point that lies so many pixels from the image's left edge and from its top.
  [[nodiscard]] DROVES_INLINE Vec3<Real> direction(Real x, Real y) const {
    return {1, (Real(0.5) * Real(shot_.lens.width) - x) * view_.pitch,
            (Real(0.5) * Real(shot_.lens.height) - y) * view_.pitch};
  }

  /// The ray is in C.
  [[nodiscard]] DROVES_INLINE MeshHit<Real> hit_drawable(int index, const Ray<Real>& ray, Real range) const {
    const Drawable<Real>& drawable = shot_.drawables[index];
    const Placed<Real> placed = fetch(shot_.placed.of(world_)[index]);
    const Ray<Real> in_shape{placed.eye + placed.R_SC * ray.origin, placed.R_SC * ray.direction};
    const RayMesh<Real> mesh = mesh_of(drawable);
    if (mesh.nodes != nullptr) return hit_mesh(mesh.nodes, mesh.triangles, in_shape, range, drawable.is_own);
    return {distance_to_shape(shot_.hulls, geometry_of(drawable), in_shape, range), none};
  }

  /// Whether a ray from the lens enters the box around a mesh or a hull. Any other shape is as quick to try itself.
  [[nodiscard]] DROVES_INLINE bool may_hit(int index, Vec3<Real> direction, Real range) const {
    const Drawable<Real>& drawable = shot_.drawables[index];
    if (drawable.shape != none && geometry_of(drawable).kind != ShapeKind::hull) return true;
    MeshNode<Real> box{};
    if (drawable.shape == none)
      box = fetch(*drawable.mesh.nodes);
    else
      box.half_sizes = geometry_of(drawable).half_sizes;
    const Placed<Real> placed = fetch(shot_.placed.of(world_)[index]);
    return BoxRay<Real>({placed.eye, placed.R_SC * direction}, box).entry(box, range) < boundless<Real>;
  }

  DROVES_INLINE void meet_ground(Vec3<Real> direction, PixelHit<Real>& hit) const {
    if (!shot_.has_ground) return;
    const GroundHit<Real> ground = hit_ground(shot_.terrain, {view_.eye, view_.R_WC * direction}, hit.depth);
    if (ground.distance < hit.depth) hit = {ground.distance, Shot<Real>::ground, none, ground.normal};
  }

  /// Red, green and blue, from 0 to 1. The surface is matt, and the ambient light is stronger from above.
  [[nodiscard]] DROVES_INLINE Vec3<Real> colour(Vec3<Real> direction, const PixelHit<Real>& hit) const {
    const Real* samples = shot_.samples.of(world_);
    const Lighting<Real>& lighting = shot_.lighting;
    const Vec3<Real> sky = lighting.sky.of(samples);
    if (hit.drawable == Shot<Real>::nothing) return sky;
    const Vec3<Real> point = direction * hit.depth;
    const bool is_ground = hit.drawable == Shot<Real>::ground;
    Vec3<Real> normal = is_ground ? view_.R_WC.transposed_times(hit.ground_normal) : normal_at(point, hit);
    normal = normal * inverse_sqrt(dot(normal, normal) + Real(1e-36));
    Real facing = larger(dot(normal, view_.R_LC.x), Real(0));
    if (shot_.lens.shadows && facing > 0 && is_in_shadow(point + normal * (Real(2e-4) * (1 + hit.depth)))) facing = 0;
    const Real light = lighting.ambient.of(samples) * (Real(0.8) + Real(0.2) * dot(view_.R_WC.z, normal)) +
                       lighting.intensity.of(samples) * facing;
    if (!is_ground) return shot_.drawables[hit.drawable].colour.of(samples) * light;
    const Vec3<Real> lit = lighting.ground.of(samples) * (light * chequer(point, normal));
    const Real haze = hit.depth / shot_.lens.range;
    return lit + (sky - lit) * (haze * haze);
  }

 private:
  [[nodiscard]] DROVES_INLINE const ShapeGeometry<Real>& geometry_of(const Drawable<Real>& drawable) const {
    return shot_.geometry.of(world_)[drawable.shape];
  }

  /// Without nodes for a convex shape.
  [[nodiscard]] DROVES_INLINE RayMesh<Real> mesh_of(const Drawable<Real>& drawable) const {
    if (drawable.shape == none) return drawable.mesh;
    const ShapeGeometry<Real>& shape = geometry_of(drawable);
    if (shape.kind != ShapeKind::triangles) return {};
    return {&shot_.meshes.nodes[shot_.meshes.infos[shape.hull].root], shot_.meshes.triangles.data, nullptr};
  }

  /// In C, towards the lens, and of any length.
  [[nodiscard]] DROVES_INLINE Vec3<Real> normal_at(Vec3<Real> point, const PixelHit<Real>& hit) const {
    const Drawable<Real>& drawable = shot_.drawables[hit.drawable];
    const Placed<Real> placed = fetch(shot_.placed.of(world_)[hit.drawable]);
    const Vec3<Real> offset = placed.R_SC * point;
    const Vec3<Real> p = placed.eye + offset;
    const RayMesh<Real> mesh = mesh_of(drawable);
    if (mesh.nodes == nullptr)
      return placed.R_SC.transposed_times(normal_of_shape(shot_.hulls, geometry_of(drawable), p));
    const MeshTriangle<Real> triangle = fetch(mesh.triangles[hit.triangle]);
    Vec3<Real> normal = mesh.normals == nullptr ? triangle.normal : Vec3<Real>{};
    DROVES_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Real weight = dot(cross(triangle.edge(i), p - triangle.corner[i]), triangle.normal);
      if (mesh.normals != nullptr) normal = normal + mesh.normals[3 * hit.triangle + (i + 2) % 3] * weight;
    }
    return placed.R_SC.transposed_times(dot(triangle.normal, offset) > 0 ? -normal : normal);
  }

  [[nodiscard]] DROVES_INLINE bool is_in_shadow(Vec3<Real> point) const {
    constexpr Real reach = 100;  // [m]
    const Vec3<Real> in_light = view_.R_LC * point;
    const auto is_under = [&](const Shade<Real>& shade) {
      const Real x = in_light.y - shade.x;
      const Real y = in_light.z - shade.y;
      return x * x + y * y <= shade.radius * abs(shade.radius);
    };
    const int count = is_under(view_.shade) ? shot_.drawables.size : 0;
    DROVES_DO_NOT_UNROLL
    for (int i = 0; i < count; ++i) {
      if (is_under(shot_.shades.of(world_)[i]) && hit_drawable(i, {point, view_.R_LC.x}, reach).distance < reach)
        return true;
    }
    return shot_.terrain.exists() &&
           hit_ground(shot_.terrain, {view_.eye + view_.R_WC * point, view_.R_WC * view_.R_LC.x}, reach).distance <
               reach;
  }

  /// Squares of 1 m in two tones, which fade into one where a pixel spans too much of them.
  [[nodiscard]] DROVES_INLINE Real chequer(Vec3<Real> point, Vec3<Real> normal) const {
    const Vec3<Real> p = view_.eye + view_.R_WC * (point - normal * Real(1e-3));
    const Real footprint = view_.pitch * dot(point, point) / (abs(dot(point, normal)) + Real(1e-6));
    const Real halves = (std::floor(p.x) + std::floor(p.y)) / 2;
    return 1 + (halves == std::floor(halves) ? Real(0.06) : Real(-0.06)) * clamp(1 - footprint, Real(0), Real(1));
  }

  const Shot<Real>& shot_;
  const View<Real>& view_;
  int world_;
};

}  // namespace droves::kernels
