#pragma once

#include <algorithm>
#include <vector>

#include "kernels/episode/parameters.hpp"
#include "model/draws.hpp"
#include "model/flat_limbs.hpp"
#include "model/meshes.hpp"
#include "model/terrain.hpp"

namespace droves::model {

/// A scene as the flat tables that the kernels read, on the host. See kernels/core/model.hpp for their meaning.
template <class Real>
struct FlatModel {
  kernels::ModelConstants<Real> constants;
  std::vector<kernels::TreeInfo<Real>> trees;
  std::vector<kernels::BodyInfo> bodies;
  std::vector<kernels::JointFrame<Real>> frames;
  std::vector<kernels::JointCoupling<Real>> joint_couplings;
  std::vector<kernels::CommandRange<Real>> command_ranges;
  std::vector<kernels::LinkFrame<Real>> links;
  std::vector<int> first_link;
  std::vector<int> listed_links;
  std::vector<kernels::Coupling> couplings;
  std::vector<kernels::Mimic<Real>> mimics;
  std::vector<kernels::Loop<Real>> loops;
  std::vector<kernels::ShapeInfo> shapes;
  std::vector<kernels::HullInfo> hulls;
  std::vector<kernels::HullVertex<Real>> hull_vertices;
  std::vector<kernels::HullFace<Real>> hull_faces;
  FlatMeshes<Real> meshes;
  FlatTerrain<Real> terrain;
  std::vector<kernels::ShapePair> pairs;
  std::vector<kernels::Surface<Real>> unset_surfaces{{1, 0, 0, 0}};
  std::vector<kernels::Visit> visits;
  int schedule_width = 1;
  FlatLimbs<Real> limbs;

  std::vector<kernels::SceneParameters<Real>> scene_parameters;
  std::vector<kernels::TreeParameters<Real>> tree_parameters;
  std::vector<kernels::LinkParameters<Real>> link_parameters;
  std::vector<kernels::JointParameters<Real>> joint_parameters;
  std::vector<kernels::ShapeParameters<Real>> shape_parameters;
  FlatDraws draws;
  unsigned varying = 0;  ///< the per-world tables that some draw reaches, as bits of scene::derived

  /// Whether a shape is, in all its variants, of a kind for which `test` holds.
  template <class Test>
  [[nodiscard]] bool always(int shape, Test test) const {
    const int first = shape_parameters[shape].first_variant;
    if (first == kernels::none) return test(shape_parameters[shape].kind);
    const auto* variants = &shape_parameters[first];
    return std::all_of(variants, variants + tree_parameters[shapes[shape].tree].variants, [&](const auto& variant) {
      return variant.kind == kernels::ShapeKind::absent || test(variant.kind);
    });
  }

  [[nodiscard]] bool has_pairs() const { return !pairs.empty() || !meshes.pairs.empty(); }
  [[nodiscard]] std::vector<kernels::ShapePair> all_pairs() const {
    std::vector<kernels::ShapePair> all = pairs;
    all.insert(all.end(), meshes.pairs.begin(), meshes.pairs.end());
    return all;
  }

  /// The index of a contact's friction in `unset_surfaces`, where it is added if it is new.
  int unset_surface(const scene::Friction& friction) {
    const kernels::Surface<Real> surface{to_real<Real>(friction.sliding), 0, to_real<Real>(friction.torsional),
                                         to_real<Real>(friction.rolling)};
    const auto found = std::ranges::find_if(unset_surfaces, [&](const kernels::Surface<Real>& known) {
      return known.friction == surface.friction && known.torsional_friction == surface.torsional_friction &&
             known.rolling_friction == surface.rolling_friction;
    });
    const auto index = static_cast<int>(found - unset_surfaces.begin());
    if (found == unset_surfaces.end()) unset_surfaces.push_back(surface);
    constants.spin_friction |= friction.torsional > 0 || friction.rolling > 0;
    return index;
  }

  /// The numbers that the equalities of all trees take in scratch.
  [[nodiscard]] int basis_size() const {
    if (couplings.empty()) return 0;
    return couplings.back().first_number + couplings.back().equalities * (couplings.back().dofs + 1);
  }

  /// The model without its per-world tables. `place(vector)` returns a table with that content.
  template <class Place>
  [[nodiscard]] kernels::Model<Real> model(Place place) const {
    const kernels::Schedule schedule{place(visits), static_cast<int>(visits.size()) / schedule_width, schedule_width};
    const kernels::Hulls<Real> all_hulls{place(hulls), place(hull_vertices), place(hull_faces)};
    return {constants,
            place(trees),
            place(bodies),
            place(frames),
            place(joint_couplings),
            place(command_ranges),
            place(links),
            place(first_link),
            place(listed_links),
            place(couplings),
            place(mimics),
            place(loops),
            place(shapes),
            all_hulls,
            meshes.view(place),
            terrain.view(place),
            place(pairs),
            place(unset_surfaces),
            schedule,
            {},
            limbs.view(place)};
  }

  template <class Place>
  [[nodiscard]] kernels::Parameters<Real> parameters(Place place) const {
    const bool redraws = has_pairs() && std::ranges::any_of(tree_parameters, &kernels::TreeParameters<Real>::redraws);
    return {place(scene_parameters), place(tree_parameters), place(link_parameters),     place(joint_parameters),
            place(shape_parameters), place(draws.list),      draws.placed_design(place), redraws};
  }
};

/// A `place` that leaves the tables where they are.
inline constexpr auto in_place = []<class T>(const std::vector<T>& table) {
  return kernels::Table<T>{table.data(), static_cast<int>(table.size())};
};

}  // namespace droves::model
