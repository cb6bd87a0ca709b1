#pragma once

#include <cstring>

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
  /// All lie within the box of `root`. Each is grown by a slack, as no ray may slip between two triangles.
  DROVES_INLINE BoxRay(const Ray<Real>& ray, const MeshNode<Real>& root)
      : slack_(8 * epsilon<Real> *
               sqrt(3 * (dot(ray.origin, ray.origin) + dot(root.centre, root.centre) +
                         dot(root.half_sizes, root.half_sizes)))),
        pace_{pace_of(ray.direction.x), pace_of(ray.direction.y), pace_of(ray.direction.z)},
        start_(scaled(ray.origin, pace_)),
        stretch_{abs(pace_.x), abs(pace_.y), abs(pace_.z)},
        margin_(stretch_ * slack_) {}

  [[nodiscard]] DROVES_INLINE Real slack() const { return slack_; }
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
  Real slack_;
  Vec3<Real> pace_, start_, stretch_, margin_;
};

/// Where a ray meets a triangle, or comes within about `slack` of it; negative if it does not.
template <class Real>
DROVES_INLINE Real distance_to_triangle(const MeshTriangle<Real>& triangle, const Ray<Real>& ray, Real slack,
                                        bool only_front) {
  const Real approach = dot(ray.direction, triangle.normal);
  const Vec3<Real> start = ray.origin - triangle.corner[0];
  const Real distance = -dot(start, triangle.normal) * BoxRay<Real>::pace_of(approach);
  // Twice the areas that the point makes with two edges, and twice that of the whole.
  const Vec3<Real> a = triangle.corner[1] - triangle.corner[0];
  const Vec3<Real> b = triangle.corner[2] - triangle.corner[0];
  const Vec3<Real> across = cross(triangle.normal, start + ray.direction * distance);
  const Real u = dot(across, b);
  const Real v = -dot(across, a);
  const Real whole = dot(cross(a, b), triangle.normal);
  const Real allowance = slack * (abs(a.x) + abs(a.y) + abs(a.z) + abs(b.x) + abs(b.y) + abs(b.z));
  return smaller(smaller(u, v), whole - u - v) >= -allowance && !(only_front && approach > 0) ? distance : -1;
}

/// Calls `on_nodes(first, second)` or `on_triangle(triangle)` for a node's content. On a GPU, where both are of one
/// size, the lanes that do the one and those that do the other share a trip to memory.
template <class Real, class OnNodes, class OnTriangle>
DROVES_INLINE void open_node(const MeshNode<Real>* nodes, const MeshTriangle<Real>* triangles, int content,
                             OnNodes on_nodes, OnTriangle on_triangle) {
  if constexpr (on_gpu && sizeof(MeshTriangle<Real>) == 2 * sizeof(MeshNode<Real>)) {
    const MeshNode<Real>* from =
        content < 0 ? nodes - content : reinterpret_cast<const MeshNode<Real>*>(triangles + content);
    const MeshNode<Real> halves[2] = {fetch(from[0]), fetch(from[1])};
    if (content < 0) return on_nodes(halves[0], halves[1]);
    MeshTriangle<Real> triangle;
    memcpy(static_cast<void*>(&triangle), halves, sizeof(triangle));
    on_triangle(triangle);
  } else if (content < 0) {
    on_nodes(fetch(nodes[-content]), fetch(nodes[1 - content]));
  } else {
    on_triangle(fetch(triangles[content]));
  }
}

/// The first triangle under a hierarchy's root that a ray meets within `range`. Of two boxes it takes the nearer first.
template <class Real>
DROVES_INLINE MeshHit<Real> hit_mesh(const MeshNode<Real>* nodes, const MeshTriangle<Real>* triangles,
                                     const Ray<Real>& ray, Real range, bool only_fronts = false) {
  struct alignas(8) Waiting {
    int content;
    Real entry;
  };
  const MeshNode<Real> root = fetch(nodes[0]);
  const BoxRay<Real> boxes(ray, root);
  MeshHit<Real> hit{range, none};
  Waiting stack[deepest_mesh];
  int waiting = 0;
  for (Waiting next{root.content, boxes.entry(root, range)}; next.entry < hit.distance;) {
    const int content = next.content;
    next.entry = boundless<Real>;
    const auto on_nodes = [&](const MeshNode<Real>& first, const MeshNode<Real>& second) {
      const Real a = boxes.entry(first, hit.distance);
      const Real b = boxes.entry(second, hit.distance);
      DROVES_ASSERT(waiting < deepest_mesh);
      if (larger(a, b) < boundless<Real>) stack[waiting++] = {a <= b ? second.content : first.content, larger(a, b)};
      next = {a <= b ? first.content : second.content, smaller(a, b)};
    };
    open_node(nodes, triangles, content, on_nodes, [&](const MeshTriangle<Real>& triangle) {
      const Real distance = distance_to_triangle(triangle, ray, boxes.slack(), only_fronts);
      if (distance >= 0 && distance < hit.distance) hit = {distance, content};
    });
    while (waiting > 0 && !(next.entry < hit.distance)) next = stack[--waiting];
  }
  return hit;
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
