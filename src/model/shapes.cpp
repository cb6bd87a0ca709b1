#include "model/shapes.hpp"

#include <map>

#include "model/convert.hpp"

namespace droves::model {
namespace {

using kernels::none;

struct FlatHull {
  int index;
  Eigen::AlignedBox3d box;
};

/// Shapes that share a mesh share its hull.
using HullIndex = std::map<const scene::Hull*, FlatHull>;

template <class Real>
const FlatHull& add_hull(const scene::Hull& hull, HullIndex& known, FlatModel<Real>& flat) {
  const auto [found, is_new] = known.try_emplace(&hull, FlatHull{static_cast<int>(flat.hulls.size()), {}});
  if (!is_new) return found->second;
  Eigen::AlignedBox3d& box = found->second.box;
  for (const Eigen::Vector3d& vertex : hull.vertices) box.extend(vertex);
  flat.hulls.push_back({static_cast<int>(flat.hull_vertices.size()), static_cast<int>(hull.vertices.size())});
  for (const Eigen::Vector3d& vertex : hull.vertices) {
    flat.hull_vertices.push_back({to_vector<Real>(2 * (vertex - box.center()).cwiseQuotient(box.sizes()))});
  }
  return found->second;
}

template <class Real>
kernels::ShapeParameters<Real> parameters_of(const scene::Shape& shape, const Weld& weld, HullIndex& hulls,
                                             FlatModel<Real>& flat) {
  Eigen::Isometry3d X_BS = weld.X_BL * shape.X_LS;
  Eigen::Vector3d size = shape.size;
  int hull = none;
  if (shape.kind == scene::ShapeKind::hull) {
    const FlatHull& added = add_hull(*shape.hull, hulls, flat);
    X_BS.translate(added.box.center());
    size = added.box.sizes();
    hull = added.index;
  }
  const auto [x, y, z] = to_vector<Real>(size);
  return {to_pose<Real>(X_BS), {{x}, {y}, {z}}, hull};
}

/// Adds the shapes of the bodies that can move, or of those that cannot.
template <class Real>
void add_shapes_that(bool move, const scene::Scene& scene, const std::vector<Weld>& welds, HullIndex& hulls,
                     FlatModel<Real>& flat) {
  int l = 0;
  for (const scene::Tree& tree : scene.trees) {
    for (const scene::Link& link : tree.links) {
      const Weld& weld = welds[l++];
      const kernels::BodyInfo& body = flat.bodies[weld.body];
      if ((body.depth > 0) != move) continue;
      for (const scene::Shape& shape : link.shapes) {
        flat.shapes.push_back({static_cast<kernels::ShapeKind>(shape.kind), weld.body, body.tree, l - 1});
        flat.shape_parameters.push_back(parameters_of(shape, weld, hulls, flat));
      }
    }
  }
}

std::vector<kernels::ShapePair> sphere_pairs(const std::vector<kernels::ShapeInfo>& shapes, int moving_shapes) {
  std::vector<kernels::ShapePair> pairs;
  for (int a = 0; a < moving_shapes; ++a) {
    if (shapes[a].kind != kernels::ShapeKind::sphere) continue;
    for (int b = a + 1; b < static_cast<int>(shapes.size()); ++b) {
      if (shapes[b].kind == kernels::ShapeKind::sphere && shapes[a].tree != shapes[b].tree) pairs.push_back({a, b});
    }
  }
  return pairs;
}

}  // namespace

template <class Real>
void add_shapes(const scene::Scene& scene, const std::vector<Weld>& welds, FlatModel<Real>& flat) {
  HullIndex hulls;
  add_shapes_that(/*move=*/true, scene, welds, hulls, flat);
  const int moving_shapes = static_cast<int>(flat.shapes.size());
  add_shapes_that(/*move=*/false, scene, welds, hulls, flat);
  flat.constants.ground_shapes = scene.ground ? moving_shapes : 0;
  flat.pairs = sphere_pairs(flat.shapes, moving_shapes);
}

template void add_shapes(const scene::Scene&, const std::vector<Weld>&, FlatModel<float>&);
template void add_shapes(const scene::Scene&, const std::vector<Weld>&, FlatModel<double>&);

}  // namespace droves::model
