#pragma once

#include "kernels/core/triangle_mesh.hpp"
#include "kernels/sensors/ray_shapes.hpp"

namespace droves::kernels {

/// No hierarchy of boxes has more levels.
inline constexpr int deepest_mesh = 52;

template <class Real>
struct MeshHit {
  Real distance;
  int triangle;  ///< none if the ray has met nothing
};

/// A ray, made ready to meet many boxes.
template <class Real>
class BoxRay {
 public:
  /// Each box is grown by `slack`.
  DROVES_INLINE BoxRay(const Ray<Real>& ray, Real slack)
      : pace_{pace_of(ray.direction.x), pace_of(ray.direction.y), pace_of(ray.direction.z)},
        start_(scaled(ray.origin, pace_)),
        stretch_{abs(pace_.x), abs(pace_.y), abs(pace_.z)},
        margin_(stretch_ * slack) {}

  static DROVES_INLINE Real pace_of(Real speed) { return 1 / (abs(speed) < Real(1e-12) ? Real(1e-12) : speed); }

  /// Where it enters a node's box, or `boundless` if it does not within `range`.
  [[nodiscard]] DROVES_INLINE Real entry(const MeshNode<Real>& node, Real range) const {
    const Vec3<Real> middle = scaled(node.centre, pace_) - start_;
    const Vec3<Real> half = scaled(node.half_sizes, stretch_) + margin_;
    const Vec3<Real> enters = middle - half;
    const Vec3<Real> leaves = middle + half;
    const Real first = larger(larger(enters.x, enters.y), larger(enters.z, Real(0)));
    return first <= smaller(smaller(leaves.x, leaves.y), smaller(leaves.z, range)) ? first : boundless<Real>;
  }

 private:
  Vec3<Real> pace_, start_, stretch_, margin_;
};

/// The first triangle under a hierarchy's root that a ray meets within `range`. Of two boxes it takes the nearer first.
template <class Real>
DROVES_INLINE MeshHit<Real> hit_mesh(const MeshNode<Real>* nodes, const MeshTriangle<Real>* triangles,
                                     const Ray<Real>& ray, Real range, bool only_fronts = false) {
  struct Waiting {
    int node;
    Real entry;
  };
  const MeshNode<Real> root = fetch(nodes[0]);
  // No ray may slip between two triangles.
  const Real slack = 8 * epsilon<Real> * (norm(ray.origin) + norm(root.centre) + norm(root.half_sizes));
  const BoxRay<Real> boxes(ray, slack);
  MeshHit<Real> hit{range, none};
  if (!(boxes.entry(root, range) < boundless<Real>)) return hit;

  Waiting stack[deepest_mesh];
  int waiting = 0;
  int node = 0;
  int code = root.triangle;
  for (;;) {
    if (code < 0) {
      const MeshNode<Real> first = fetch(nodes[node + 1]);
      const MeshNode<Real> second = fetch(nodes[node - code]);
      const Waiting a{node + 1, boxes.entry(first, hit.distance)};
      const Waiting b{node - code, boxes.entry(second, hit.distance)};
      const bool in_order = a.entry <= b.entry;
      DROVES_ASSERT(waiting < deepest_mesh);
      if (larger(a.entry, b.entry) < boundless<Real>) stack[waiting++] = in_order ? b : a;
      if (smaller(a.entry, b.entry) < boundless<Real>) {
        node = in_order ? a.node : b.node;
        code = in_order ? first.triangle : second.triangle;
        continue;
      }
    } else {
      const MeshTriangle<Real> triangle = fetch(triangles[code]);
      const Real approach = dot(ray.direction, triangle.normal);
      const Real distance = dot(triangle.corner[0] - ray.origin, triangle.normal) * BoxRay<Real>::pace_of(approach);
      if (distance >= 0 && distance < hit.distance && !(only_fronts && approach > 0) &&
          triangle.lies_under(ray.at(distance), slack))
        hit = {distance, code};
    }
    while (waiting > 0 && stack[waiting - 1].entry > hit.distance) --waiting;
    if (waiting == 0) return hit;
    node = stack[--waiting].node;
    code = nodes[node].triangle;
  }
}

/// How far a ray, given in S, goes before it meets a triangle of a fixed mesh; at most `range`.
template <class Real>
DROVES_INLINE Real distance_to_mesh(const Meshes<Real>& meshes, const ShapeGeometry<Real>& shape, const Ray<Real>& ray,
                                    Real range) {
  const Real shrink = 1 / meshes.scale_of(shape);
  return hit_mesh<Real>(&meshes.nodes[meshes.infos[shape.hull].root], meshes.triangles.data,
                        {ray.origin * shrink, ray.direction * shrink}, range)
      .distance;
}

}  // namespace droves::kernels
