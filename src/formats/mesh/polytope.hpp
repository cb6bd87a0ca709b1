#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

namespace droves::scene {

using Points = std::vector<Eigen::Vector3d>;

/// The convex hull of some points, which it names by their indices.
struct Polytope {
  struct Face {
    std::vector<int> corners;  ///< anticlockwise from outside
    Eigen::Vector3d normal;    ///< unit, outwards
    double offset = 0;         ///< normal . x on the face
  };
  std::vector<Face> faces;

  /// In rising order.
  [[nodiscard]] std::vector<int> corners() const;
  /// From `point` to the nearest point of the solid.
  [[nodiscard]] double distance(const Points& points, const Eigen::Vector3d& point) const;
};

/// How far from one plane triangles may be and still become one face.
enum class Merging {
  exact,     ///< the rounding of doubles
  as_stored  ///< the rounding of mesh files: about a millionth, for points that span one unit
};

/// Nothing if Qhull gives up, as it does on points that lie in a plane.
std::optional<Polytope> convex_hull(const Points& points, Merging merging);

double distance_to_segment(const Eigen::Vector3d& point, const Eigen::Vector3d& start, const Eigen::Vector3d& end);
/// A polygon's normal times its area.
Eigen::Vector3d area_vector(const Points& points, const std::vector<int>& corners);

}  // namespace droves::scene
