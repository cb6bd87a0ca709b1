#include "formats/mesh/polytope.hpp"

#include <libqhull_r/qhull_ra.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <limits>
#include <memory>
#include <string>

namespace droves::scene {
namespace {

/// One run of Qhull, which owns its memory and swallows its messages.
class Qhull {
 public:
  Qhull(Points points, std::string command) : points_(std::move(points)) {
    qh_zero(state_.get(), log_);
    failed_ = qh_new_qhull(state_.get(), 3, static_cast<int>(points_.size()), points_.front().data(), False,
                           command.data(), nullptr, log_) != 0;
  }
  Qhull(const Qhull&) = delete;
  Qhull& operator=(const Qhull&) = delete;
  ~Qhull() {
    int leaked_pieces = 0;
    int leaked_bytes = 0;
    qh_freeqhull(state_.get(), False);
    qh_memfreeshort(state_.get(), &leaked_pieces, &leaked_bytes);
    if (log_ != nullptr) std::fclose(log_);
  }

  [[nodiscard]] std::optional<Polytope> polytope() const {
    if (failed_) return std::nullopt;
    Polytope result;
    // The list ends with a sentinel.
    for (facetT* facet = state_->facet_list; facet->next != nullptr; facet = facet->next) {
      if (!add_face(*facet, result)) return std::nullopt;
    }
    return result;
  }

 private:
  /// Chains a facet's edges itself, since Qhull's own function for it ends the process if they form no loop.
  bool add_face(facetT& facet, Polytope& polytope) const {
    Polytope::Face face{{}, Eigen::Vector3d(facet.normal), -facet.offset};
    const int count = qh_setsize(state_.get(), facet.vertices);
    if (facet.simplicial) {
      for (int i = 0; i < count; ++i) face.corners.push_back(index_of(SETelemt_(facet.vertices, i, vertexT)));
    } else {
      ridgeT* const first = SETfirstt_(facet.ridges, ridgeT);
      ridgeT* edge = first;
      for (int i = 0; i < count; ++i) {
        vertexT* corner = nullptr;
        edge = qh_nextridge3d(edge, &facet, &corner);
        if (edge == nullptr || (edge == first) != (i + 1 == count)) return false;
        face.corners.push_back(index_of(corner));
      }
    }
    if (area_vector(points_, face.corners).dot(face.normal) < 0) std::reverse(face.corners.begin(), face.corners.end());
    polytope.faces.push_back(std::move(face));
    return true;
  }

  [[nodiscard]] int index_of(const vertexT* vertex) const { return qh_pointid(state_.get(), vertex->point); }

  Points points_;
  std::unique_ptr<qhT> state_ = std::make_unique<qhT>();
  std::FILE* log_ = std::fopen("/dev/null", "w");
  bool failed_ = false;
};

}  // namespace

std::optional<Polytope> convex_hull(const Points& points, Merging merging) {
  // Qhull reads its options in the process's locale, so the number has no decimal point.
  return Qhull(points, merging == Merging::exact ? "qhull Q12" : "qhull C-1e-6").polytope();
}

std::vector<int> Polytope::corners() const {
  std::vector<int> all;
  for (const Face& face : faces) all.insert(all.end(), face.corners.begin(), face.corners.end());
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

double Polytope::distance(const Points& points, const Eigen::Vector3d& point) const {
  // The nearest point lies on a face that the point sees: right below it, or else on an edge that it is beyond.
  constexpr double none = std::numeric_limits<double>::infinity();
  double nearest = none;
  for (const Face& face : faces) {
    const double height = face.normal.dot(point) - face.offset;
    if (height <= 0) continue;
    bool is_above_face = true;
    for (std::size_t i = 0; i < face.corners.size(); ++i) {
      const Eigen::Vector3d& start = points[face.corners[i]];
      const Eigen::Vector3d& end = points[face.corners[(i + 1) % face.corners.size()]];
      if ((end - start).cross(point - start).dot(face.normal) >= 0) continue;
      is_above_face = false;
      nearest = std::min(nearest, distance_to_segment(point, start, end));
    }
    if (is_above_face) return height;
  }
  return nearest == none ? 0 : nearest;
}

double distance_to_segment(const Eigen::Vector3d& point, const Eigen::Vector3d& start, const Eigen::Vector3d& end) {
  const Eigen::Vector3d along = end - start;
  const double share = along.isZero(0) ? 0 : std::clamp((point - start).dot(along) / along.squaredNorm(), 0.0, 1.0);
  return (point - start - share * along).norm();
}

Eigen::Vector3d area_vector(const Points& points, const std::vector<int>& corners) {
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  const Eigen::Vector3d& first = points[corners.front()];
  for (std::size_t i = 2; i < corners.size(); ++i) {
    sum += (points[corners[i - 1]] - first).cross(points[corners[i]] - first);
  }
  return sum / 2;
}

}  // namespace droves::scene
