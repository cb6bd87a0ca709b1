#include "model/parameters.hpp"

#include <cmath>

#include "model/convert.hpp"
#include "model/numbering.hpp"
#include "scene/properties.hpp"

namespace droves::model {
namespace {

using kernels::none;
using kernels::Number;

/// Copies the properties of some sections from a description to a model. What is left open there becomes -1.
template <class Real>
void copy_nominal(const scene::Properties& properties, const scene::Described& from, const scene::Modelled<Real>& to) {
  for (const scene::Property& property : properties) {
    for (int part = 0; part < std::max(static_cast<int>(property.parts.size()), 1); ++part) {
      const scene::Slot slot = property.access.described(from, part);
      const double value = slot.optional != nullptr ? slot.optional->value_or(-1)
                           : slot.number != nullptr ? *slot.number
                                                    : 0;
      if (Number<Real>* number = property.access.modelled(to, part)) number->nominal = to_real<Real>(value);
    }
  }
}

template <class Real>
void add_nominal(scene::Scene scene, FlatModel<Real>& flat) {
  using scene::Section;
  const scene::Properties of_trees = scene::properties_in({Section::placement, Section::object});
  const scene::Properties of_links = scene::properties_in({Section::link, Section::surface});
  const scene::Properties of_joints = scene::properties_in({Section::joint, Section::command});
  kernels::SceneParameters<Real>& common = flat.scene_parameters.emplace_back();
  const auto add_link = [&](scene::Link& link) {
    copy_nominal<Real>(of_links, {.scene = scene, .link = &link},
                       {.scene = common, .link = &flat.link_parameters.emplace_back()});
  };
  if (!scene.ground) scene.ground.emplace();
  copy_nominal<Real>(scene::properties_in({Section::scene, Section::control, Section::ground}), {scene}, {common});
  for (scene::Tree& tree : scene.trees) {
    kernels::TreeParameters<Real>& added = flat.tree_parameters.emplace_back();
    copy_nominal<Real>(of_trees, {scene, &tree}, {common, &added});
    added.variants = static_cast<int>(tree.variants.size());
    added.mass_from_size = tree.mass_from_size;
    std::ranges::for_each(tree.links, add_link);
    for (scene::Joint& joint : tree.joints) {
      kernels::JointParameters<Real>& numbers = flat.joint_parameters.emplace_back();
      copy_nominal<Real>(of_joints, {.scene = scene, .joint = &joint}, {.scene = common, .joint = &numbers});
      numbers.lower.nominal = to_real<Real>(joint.lower);
      numbers.upper.nominal = to_real<Real>(joint.upper);
      if (!joint.rest) numbers.rest = numbers.position;
    }
  }

  for (int m = 0; m < static_cast<int>(flat.mimics.size()); ++m)
    flat.joint_parameters[flat.mimics[m].follower].mimic = m;

  for (int s = 0; s < static_cast<int>(flat.shapes.size()); ++s) {
    const scene::Tree& tree = scene.trees[flat.shapes[s].tree];
    if (tree.is_plain_primitive()) flat.link_parameters[flat.shapes[s].link].solid_shape = s;
  }
  const std::vector<TreeStart> starts = number_trees(scene);
  for (std::size_t t = 0; t < scene.trees.size(); ++t) {
    if (scene.trees[t].variants.empty()) continue;
    flat.link_parameters[starts[t].link].first_variant = static_cast<int>(flat.link_parameters.size());
    std::ranges::for_each(scene.trees[t].variants, add_link);
  }
}

template <class Real>
void add_command_ranges(const scene::Scene& scene, FlatModel<Real>& flat) {
  bool has_any = false;
  for (const scene::Tree& tree : scene.trees) {
    for (const scene::Joint& joint : tree.joints) {
      for (const auto [lowest, highest] : joint.command_ranges) {
        flat.command_ranges.push_back({to_real<Real>(lowest), to_real<Real>(highest)});
        has_any |= std::isfinite(lowest) || std::isfinite(highest);
      }
    }
  }
  if (!has_any) flat.command_ranges.clear();
}

/// The number that a quantity names, or null if the model has none.
template <class Real>
Number<Real>* number_of(const scene::Quantity& quantity, const TreeStart& start, FlatModel<Real>& flat) {
  const scene::Section section = scene::property_of(quantity.field).section;
  if (section == scene::Section::sensor || section == scene::Section::camera) return nullptr;
  scene::Modelled<Real> at{flat.scene_parameters[0], &flat.tree_parameters[quantity.tree],
                           &flat.link_parameters[start.link + quantity.item]};
  if (start.joint + quantity.item < std::ssize(flat.joint_parameters))
    at.joint = &flat.joint_parameters[start.joint + quantity.item];
  if (at.link->solid_shape != none) at.size = flat.shape_parameters[at.link->solid_shape].size;
  return scene::property_of(quantity.field).access.modelled(at, quantity.part);
}

/// Notes the features that some nominal or drawn number switches on.
template <class Real>
void note_features(const scene::Scene& scene, FlatModel<Real>& flat) {
  const auto positive = [](const Number<Real>& number) { return number.nominal > 0 || number.draw != none; };
  const auto note = [&](const kernels::SurfaceParameters<Real>& surface) {
    flat.constants.bouncy |= positive(surface.restitution);
    flat.constants.spin_friction |= positive(surface.torsional_friction) || positive(surface.rolling_friction);
  };
  note(flat.scene_parameters[0].ground);
  for (const kernels::LinkParameters<Real>& link : flat.link_parameters) note(link.surface);
  for (const kernels::JointParameters<Real>& joint : flat.joint_parameters) {
    flat.constants.springs |= positive(joint.stiffness);
    const double delay = joint.delay.draw == none ? joint.delay.nominal : flat.draws.list[joint.delay.draw].highest;
    flat.constants.longest_delay =
        std::max(flat.constants.longest_delay, static_cast<int>(std::lround(delay / scene.timestep + 1e-4)));
  }
  if (scene.terrain != nullptr) flat.varying |= scene::derived::placements;
}

}  // namespace

template <class Real>
void add_parameters(const scene::Scene& scene, FlatModel<Real>& flat) {
  add_nominal(scene, flat);
  add_command_ranges(scene, flat);
  const std::vector<TreeStart> starts = number_trees(scene);
  flat.draws = flatten_draws(scene);
  for (int d = 0; d < std::ssize(scene.draws); ++d) {
    const scene::Draw& draw = scene.draws[d];
    if (Number<Real>* number = number_of(draw.quantity, starts[draw.quantity.tree], flat)) number->draw = d;
    flat.varying |= scene::property_of(draw.quantity.field).reaches;
    if (flat.draws.list[d].places != none) flat.tree_parameters[draw.quantity.tree].redraws = true;
  }

  note_features(scene, flat);

  // A first target that is neither given nor drawn is the starting angle, also where that is drawn.
  auto parameters = flat.joint_parameters.begin();
  for (const scene::Tree& tree : scene.trees) {
    for (const scene::Joint& joint : tree.joints) {
      if (!joint.rest && parameters->rest.draw == none) parameters->rest = parameters->position;
      ++parameters;
    }
  }
}

template void add_parameters(const scene::Scene&, FlatModel<float>&);
template void add_parameters(const scene::Scene&, FlatModel<double>&);

}  // namespace droves::model
