#include "formats/mesh/flat_faces.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <utility>

namespace droves::scene {
namespace {

/// Slides vertices along an edge into their neighbours, wherever that leaves the surface as it is.
class Collapser {
 public:
  Collapser(IndexedMesh& mesh, double rounding) : mesh_(mesh), rounding_(rounding), faces_at_(mesh.vertices.size()) {
    for (int face = 0; face < std::ssize(mesh.faces); ++face) {
      for (const int vertex : mesh.faces[face]) faces_at_[vertex].push_back(face);
    }
  }

  /// A round leaves the neighbours of what it takes out to the next, so the triangles grow evenly.
  void run() {
    std::vector<int> waiting(faces_at_.size());
    for (int vertex = 0; vertex < std::ssize(waiting); ++vertex) waiting[vertex] = vertex;
    std::vector<bool> is_changed(faces_at_.size());
    while (!waiting.empty()) {
      std::vector<int> next;
      for (const int vertex : waiting) {
        if (is_changed[vertex] || !take_out(vertex)) continue;
        for (const int neighbour : neighbours_) {
          if (!is_changed[neighbour]) next.push_back(neighbour);
          is_changed[neighbour] = true;
        }
      }
      for (const int vertex : next) is_changed[vertex] = false;
      waiting = std::move(next);
    }
    std::erase_if(mesh_.faces, [](const Face& face) { return face[0] == gone; });
  }

 private:
  using Face = IndexedMesh::Face;
  static constexpr int gone = -1;
  static constexpr std::size_t most_faces = 24;  // at a vertex, which bounds the work

  static bool has(const Face& face, int vertex) { return std::ranges::count(face, vertex) > 0; }

  bool take_out(int vertex) {
    if (faces_at_[vertex].size() > 2 * most_faces) return false;
    neighbours_.clear();
    for (const int face : faces_at_[vertex]) {
      std::ranges::copy_if(mesh_.faces[face], std::back_inserter(neighbours_),
                           [&](int other) { return other != vertex; });
    }
    std::ranges::sort(neighbours_);
    rim_.clear();
    std::ranges::copy_if(neighbours_, std::back_inserter(rim_),
                         [&](int other) { return std::ranges::count(neighbours_, other) != 2; });
    neighbours_.erase(std::unique(neighbours_.begin(), neighbours_.end()), neighbours_.end());
    rim_.erase(std::unique(rim_.begin(), rim_.end()), rim_.end());
    const bool is_on_straight_rim =
        rim_.size() == 2 &&
        distance_to_segment(mesh_.vertices[vertex], mesh_.vertices[rim_[0]], mesh_.vertices[rim_[1]]) <= rounding_;
    if (!rim_.empty() && !is_on_straight_rim) return false;

    int nearest = gone;
    double least = HUGE_VAL;
    for (const int other : rim_.empty() ? neighbours_ : rim_) {
      const double distance = (mesh_.vertices[other] - mesh_.vertices[vertex]).squaredNorm();
      if (distance >= least || faces_at_[other].size() >= most_faces || !keeps_surface(vertex, other)) continue;
      nearest = other;
      least = distance;
    }
    if (nearest != gone) slide(vertex, nearest);
    return nearest != gone;
  }

  [[nodiscard]] bool keeps_surface(int vertex, int target) const {
    bool keeps_any = false;
    for (const int index : faces_at_[vertex]) {
      const Face& face = mesh_.faces[index];
      if (has(face, target)) continue;
      Face moved = face;
      std::ranges::replace(moved, vertex, target);
      const Eigen::Vector3d normal = mesh_.area_of(moved).normalized();
      if (std::abs(normal.dot(mesh_.vertices[vertex] - mesh_.vertices[target])) > rounding_ ||
          normal.dot(mesh_.area_of(face).normalized()) < 1 - 1e-6 ||
          mesh_.height_of(moved) < std::min(mesh_.height_of(face), 1000 * rounding_))
        return false;
      keeps_any = true;
    }
    return keeps_any;
  }

  void slide(int vertex, int target) {
    for (const int index : std::exchange(faces_at_[vertex], {})) {
      Face& face = mesh_.faces[index];
      if (has(face, target)) {
        for (const int corner : face) std::erase(faces_at_[corner], index);
        face[0] = gone;
      } else {
        std::ranges::replace(face, vertex, target);
        faces_at_[target].push_back(index);
      }
    }
  }

  IndexedMesh& mesh_;
  double rounding_;
  std::vector<std::vector<int>> faces_at_;  ///< (vertices)
  std::vector<int> neighbours_;             ///< of the vertex that was tried last
  std::vector<int> rim_;                    ///< those of them whose edge does not have just two faces
};

}  // namespace

void merge_flat_faces(IndexedMesh& mesh, double rounding) { Collapser(mesh, rounding).run(); }

}  // namespace droves::scene
