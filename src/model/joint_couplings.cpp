#include "model/joint_couplings.hpp"

#include <span>

#include "kernels/episode/derive.hpp"
#include "model/convert.hpp"

namespace droves::model {
namespace {

using kernels::JointRole;

template <class Real>
void add_roles(FlatModel<Real>& flat) {
  for (const kernels::Coupling& tree : flat.couplings) {
    const auto bodies = std::span(flat.bodies).subspan(tree.first_joint, tree.joints);
    JointRole role = tree.loops() > 0 ? JointRole::tied : JointRole::coupled;
    if (std::ranges::all_of(bodies, [](const kernels::BodyInfo& body) { return body.depth == 1; }))
      role = JointRole::isolated;
    flat.joint_couplings.insert(flat.joint_couplings.end(), tree.joints, {role, 0, kernels::boundless<Real>});
  }
  for (const kernels::Mimic<Real>& mimic : flat.mimics) {
    JointRole& role = flat.joint_couplings[mimic.follower].role;
    role = std::min(role, JointRole::tied);
  }
}

template <class Real>
void add_hanging_loads(const scene::Scene& scene, FlatModel<Real>& flat) {
  std::vector<double> carried(flat.bodies.size());
  auto frame = flat.links.begin();
  for (const scene::Tree& tree : scene.trees) {
    for (const scene::Link& link : tree.links) carried[(frame++)->body] += link.mass;
  }
  for (int j = flat.constants.joints - 1; j >= 0; --j) {
    const int parent = flat.bodies[j].parent;
    carried[parent] += carried[j];
    if (parent < flat.constants.joints)
      flat.joint_couplings[parent].hanging += to_real<Real>(carried[j]) * norm(flat.frames[j].p_PB);
  }
}

template <class Real>
void add_safe_turns(FlatModel<Real>& flat) {
  const kernels::Model<Real> model = flat.model(in_place);
  const kernels::Parameters<Real> parameters = flat.parameters(in_place);
  const kernels::Derivation<Real> nominal{model, parameters, nullptr};
  std::vector<kernels::ShapeGeometry<Real>> shapes(flat.shapes.size());
  for (int s = 0; s < model.shapes.size; ++s) shapes[s] = nominal.geometry(s);
  const auto half_thickness = [&](int s) {
    if (shapes[s].kind == kernels::ShapeKind::triangles) return Real(0);
    return std::min({shapes[s].half_sizes.x, shapes[s].half_sizes.y, shapes[s].half_sizes.z}) + shapes[s].radius;
  };
  std::vector<Real> safe_travel(shapes.size(), kernels::boundless<Real>);
  for (const auto [a, b, surface] : flat.all_pairs()) {
    Real travel = model.contact_margin + half_thickness(a) + half_thickness(b);
    // The joints further out mostly give way when one jerks, so a robot's own links move far less than each joint says.
    if (flat.shapes[a].tree == flat.shapes[b].tree) travel *= 3;
    for (const int s : {a, b}) safe_travel[s] = std::min(safe_travel[s], travel);
  }
  for (int s = 0; s < model.shapes.size; ++s) {
    Real lever = norm(shapes[s].X_BS.position) + norm(shapes[s].half_sizes) + shapes[s].radius;
    for (int j = flat.shapes[s].body; !model.is_root(j); j = flat.bodies[j].parent) {
      Real& turn = flat.joint_couplings[j].safe_turn;
      turn = std::min(turn, flat.frames[j].slides != 0 ? safe_travel[s] : safe_travel[s] / lever);
      lever += norm(flat.frames[j].p_PB);
    }
  }
}

}  // namespace

template <class Real>
void add_joint_couplings(const scene::Scene& scene, FlatModel<Real>& flat) {
  add_roles(flat);
  add_hanging_loads(scene, flat);
  add_safe_turns(flat);
}

template void add_joint_couplings(const scene::Scene&, FlatModel<float>&);
template void add_joint_couplings(const scene::Scene&, FlatModel<double>&);

}  // namespace droves::model
