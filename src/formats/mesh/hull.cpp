#include "formats/mesh/hull.hpp"

#include <algorithm>
#include <array>
#include <queue>

#include "base/numbers.hpp"

// All but the last function work on points that are centred, and scaled to a longest extent of 1.
namespace droves::scene {
namespace {

using Indices = std::vector<int>;

constexpr double relative_error = 0.005;
constexpr double largest_error = 1e-3;  ///< [m]
constexpr double thinnest = 2e-5;       ///< anything thinner is flat, but for rounding
constexpr double hair = 2e-4;           ///< the thickness that a flat mesh is given
constexpr double face_rounding = 5e-6;
constexpr double resting_share = 0.02;  ///< of the surface: a face this large is one to rest on

template <class Measure>
int index_of_greatest(const Points& points, Measure measure) {
  const auto is_less = [&](const Eigen::Vector3d& a, const Eigen::Vector3d& b) { return measure(a) < measure(b); };
  return static_cast<int>(std::max_element(points.begin(), points.end(), is_less) - points.begin());
}

/// A large tetrahedron among the points, which shows how many dimensions they fill.
struct Tetrahedron {
  std::array<int, 4> corners{};
  Eigen::Vector3d normal;  ///< of the first three
  double width = 0;        ///< of the third from the line through the first two
  double height = 0;       ///< of the fourth from the plane through the first three

  explicit Tetrahedron(const Points& points) {
    corners[0] = index_of_greatest(points, [](const Eigen::Vector3d& p) { return p.squaredNorm(); });
    const Eigen::Vector3d& first = points[corners[0]];
    corners[1] = index_of_greatest(points, [&](const Eigen::Vector3d& p) { return (p - first).squaredNorm(); });
    const Eigen::Vector3d along = (points[corners[1]] - first).normalized();
    corners[2] = index_of_greatest(points, [&](const Eigen::Vector3d& p) { return along.cross(p - first).norm(); });
    normal = along.cross(points[corners[2]] - first);
    width = normal.norm();
    if (width < thinnest) return;  // points on a line span no plane to measure a height from
    normal.normalize();
    corners[3] = index_of_greatest(points, [&](const Eigen::Vector3d& p) { return std::abs(normal.dot(p - first)); });
    height = std::abs(normal.dot(points[corners[3]] - first));
  }
};

Points thickened(const Points& points, const Tetrahedron& span) {
  Points result;
  for (const Eigen::Vector3d& point : points) {
    const Eigen::Vector3d in_plane = point - span.normal * span.normal.dot(point - points[span.corners[0]]);
    for (const double side : {-0.5, 0.5}) result.emplace_back(in_plane + side * hair * span.normal);
  }
  return result;
}

Points picked(const Points& points, const Indices& indices) {
  Points result;
  for (const int index : indices) result.push_back(points[index]);
  return result;
}

Polytope exact_hull(const Points& points, const std::string& subject) {
  std::optional<Polytope> hull = convex_hull(points, Merging::exact);
  if (!hull) refuse(subject, "Qhull finds no convex hull of it; simplify the mesh, or replace it with a primitive");
  return std::move(*hull);
}

/// Adds the corners between two of a polygon's that its outline needs (Douglas and Peucker).
void trace_outline(const Points& points, const Indices& polygon, std::size_t from, std::size_t to, double tolerance,
                   Indices& kept) {
  const Eigen::Vector3d& start = points[polygon[from]];
  const Eigen::Vector3d& end = points[polygon[to % polygon.size()]];
  std::size_t farthest = from;
  double greatest = tolerance;
  for (std::size_t i = from + 1; i < to; ++i) {
    const double distance = distance_to_segment(points[polygon[i]], start, end);
    if (distance <= greatest) continue;
    greatest = distance;
    farthest = i;
  }
  if (farthest == from) return;
  kept.push_back(polygon[farthest]);
  trace_outline(points, polygon, from, farthest, tolerance, kept);
  trace_outline(points, polygon, farthest, to, tolerance, kept);
}

Indices outline_of(const Points& points, Indices polygon, double tolerance) {
  const auto is_nearer = [&](int a, int b) { return points[a].squaredNorm() < points[b].squaredNorm(); };
  std::rotate(polygon.begin(), std::max_element(polygon.begin(), polygon.end(), is_nearer), polygon.end());
  Indices kept{polygon.front()};
  trace_outline(points, polygon, 0, polygon.size(), tolerance, kept);
  return kept;
}

/// The outlines of the large flat faces. Left to itself, the search for far points would take the rounded edge
/// beside such a face, and the part would rest askew.
Indices corners_of_resting_faces(const Points& points, double tolerance) {
  const std::optional<Polytope> hull = convex_hull(points, Merging::as_stored);
  if (!hull) return {};
  std::vector<std::pair<double, const Indices*>> faces;
  double surface = 0;
  for (const Polytope::Face& face : hull->faces) {
    faces.emplace_back(area_vector(points, face.corners).norm(), &face.corners);
    surface += faces.back().first;
  }
  std::stable_sort(faces.begin(), faces.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
  Indices kept;
  for (const auto& [area, corners] : faces) {
    if (area < resting_share * surface) break;
    const Indices outline = outline_of(points, *corners, tolerance);
    if (kept.size() + outline.size() > Hull::most_vertices * 3 / 4) continue;
    std::copy_if(outline.begin(), outline.end(), std::back_inserter(kept),
                 [&](int corner) { return std::find(kept.begin(), kept.end(), corner) == kept.end(); });
  }
  return kept;
}

struct Selection {
  Points points;
  double error = 0;
};

/// Takes the point farthest from the hull so far, until none is farther than `tolerance`.
Selection select_corners(const Points& candidates, double tolerance, const std::string& subject) {
  Indices seeds = corners_of_resting_faces(candidates, tolerance);
  if (seeds.empty() || Tetrahedron(picked(candidates, seeds)).height < thinnest) {
    for (const int corner : Tetrahedron(candidates).corners) seeds.push_back(corner);
  }
  Points kept = picked(candidates, seeds);
  Polytope hull = exact_hull(kept, subject);

  // Distances only shrink as the hull grows, so an old one is an upper bound, and few need measuring again.
  std::priority_queue<std::pair<double, std::size_t>> bounds;
  for (std::size_t i = 0; i < candidates.size(); ++i) bounds.emplace(hull.distance(kept, candidates[i]), i);
  while (!bounds.empty()) {
    const std::size_t index = bounds.top().second;
    bounds.pop();
    const double distance = hull.distance(kept, candidates[index]);
    if (!bounds.empty() && distance < bounds.top().first) {
      bounds.emplace(distance, index);
    } else if (distance <= tolerance || kept.size() == Hull::most_vertices) {
      return {kept, distance};
    } else {
      kept.push_back(candidates[index]);
      hull = exact_hull(kept, subject);
    }
  }
  return {kept, 0};
}

bool is_flat_and_convex(const Points& points, const Polytope::Face& face) {
  const Eigen::Vector3d normal = area_vector(points, face.corners).normalized();
  const auto corner = [&](std::size_t i) -> const Eigen::Vector3d& {
    return points[face.corners[i % face.corners.size()]];
  };
  for (std::size_t i = 0; i < face.corners.size(); ++i) {
    if (std::abs(normal.dot(corner(i) - corner(0))) > face_rounding) return false;
    if ((corner(i + 1) - corner(i)).cross(corner(i + 2) - corner(i + 1)).dot(normal) <= 0) return false;
  }
  return std::all_of(points.begin(), points.end(),
                     [&](const Eigen::Vector3d& point) { return normal.dot(point - corner(0)) <= face_rounding; });
}

/// Qhull does not promise how far a merged face bends, so the merged hull must prove itself.
Polytope with_merged_faces(const Points& points, const std::string& subject) {
  std::optional<Polytope> merged = convex_hull(points, Merging::as_stored);
  const auto is_sound = [&](const Polytope::Face& face) { return is_flat_and_convex(points, face); };
  if (merged && std::all_of(merged->faces.begin(), merged->faces.end(), is_sound)) return std::move(*merged);
  return exact_hull(points, subject);
}

Hull to_hull(const Selection& selection, const std::string& subject) {
  const Polytope polytope = with_merged_faces(selection.points, subject);
  const Indices corners = polytope.corners();
  Hull hull;
  hull.vertices = picked(selection.points, corners);
  hull.error = selection.error;
  for (const Polytope::Face& face : polytope.faces) {
    for (int& corner : hull.faces.emplace_back(face.corners)) {
      corner = static_cast<int>(std::lower_bound(corners.begin(), corners.end(), corner) - corners.begin());
    }
  }
  return hull;
}

std::string in_millimetres(double metres) { return short_text(std::round(metres * 1e7) / 1e4) + " mm"; }

}  // namespace

Hull reduced_hull(Points points, const std::string& subject, Warnings& warnings) {
  Eigen::AlignedBox3d bounds;
  for (const Eigen::Vector3d& point : points) bounds.extend(point);
  const double extent = bounds.sizes().maxCoeff();
  const std::string no_solid = ", so it is no solid; check its `scale`, or replace it with a primitive";
  if (extent < range::smallest) refuse(subject, "its vertices all lie in one point" + no_solid);
  for (Eigen::Vector3d& point : points) point = (point - bounds.center()) / extent;

  const Tetrahedron span(points);
  if (span.width < hair) refuse(subject, "its vertices all lie on one line" + no_solid);
  if (span.height < thinnest) {
    points = thickened(points, span);
    warn(warnings, subject, "it is flat, and is given a thickness of " + in_millimetres(hair * extent));
  }

  const double tolerance = std::min(relative_error, largest_error / extent);
  const Points candidates = picked(points, exact_hull(points, subject).corners());
  Hull hull = to_hull(select_corners(candidates, tolerance, subject), subject);
  const bool is_coarse = hull.error > tolerance;
  hull.error *= extent;
  for (Eigen::Vector3d& vertex : hull.vertices) vertex = vertex * extent + bounds.center();
  if (is_coarse) {
    warn(warnings, subject,
         "a hull has at most " + std::to_string(Hull::most_vertices) + " vertices, so this one, " + short_text(extent) +
             " m long, is up to " + in_millimetres(hull.error) + " smaller than the mesh, not " +
             in_millimetres(tolerance * extent));
  }
  return hull;
}

}  // namespace droves::scene
