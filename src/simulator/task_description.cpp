#include "simulator/task_description.hpp"

#include <nlohmann/json.hpp>

#include "model/numbering.hpp"

namespace droves {
namespace {

using Json = nlohmann::ordered_json;

/// It rises when a key changes its meaning, not when one is added.
constexpr int description_version = 1;

class Describer {
 public:
  Describer(const scene::Scene& scene, const scene::Task& task)
      : scene_(scene), task_(task), joint_names_(model::Names::of_joints(scene).listed()) {
    const model::Names listed = model::Names::of_links(scene);
    auto next = listed.listed().begin();
    for (const scene::Tree& tree : scene.trees) {
      for (const scene::Link& link : tree.links) link_names_.push_back(link.hidden ? link.name : *next++);
    }
  }

  [[nodiscard]] Json whole() const {
    Json actions = Json::array();
    for (const scene::Slice& slice : task_.actions) actions.push_back(action(slice));
    Json groups = Json::object();
    for (std::size_t g = 0; g < task_.groups.size(); ++g) groups[task_.group_names[g]] = group(g);
    const double period = task_.settings.clock_period;
    Json json{{"format", description_version},
              {"timestep", scene_.timestep},
              {"steps_per_action", task_.settings.steps_per_action},
              {"robot", scene_.trees[task_.tree].name},
              {"base", link_names_[task_.settings.base]},
              {"feet", pick(link_names_, task_.feet)},
              {"clock", period > 0 ? Json(period) : Json()},
              {"joints", joints()},
              {"commands", task_.command_names},
              {"actions", actions},
              {"observations", groups}};
    if (task_.motion) json["motion"] = motion();
    if (const kernels::Goal& goal = task_.settings.goal; goal.object != kernels::none)
      json["goal"] = {{"object", link_names_[goal.object]},
                      {"has_position", goal.has_position},
                      {"distance", goal.distance},
                      {"angle", goal.angle}};
    return json;
  }

 private:
  static Json pick(const std::vector<std::string>& names, const std::vector<int>& indices) {
    Json picked = Json::array();
    for (const int index : indices) picked.push_back(names[index]);
    return picked;
  }

  [[nodiscard]] Json motion() const {
    const std::vector<int>& links = task_.tracked_links;
    const auto first_joint = joint_names_.begin() + task_.settings.motion.first_joint;
    return {{"clips", task_.motion->names},
            {"joints", std::vector(first_joint, first_joint + task_.settings.motion.joints)},
            {"anchor", link_names_[links[task_.settings.motion.anchor]]},
            {"links", pick(link_names_, {links.begin(), links.begin() + task_.scored_links})}};
  }

  /// Infinite limits become null.
  [[nodiscard]] Json joints() const {
    Json list = Json::array();
    for (const scene::Tree& tree : scene_.trees) {
      for (const scene::Joint& joint : tree.joints) {
        list.push_back({{"name", joint_names_[list.size()]},
                        {"kp", joint.kp},
                        {"kd", joint.kd},
                        {"rest", joint.rest.value_or(joint.position)},
                        {"effort", joint.effort},
                        {"velocity_limit", joint.velocity_limit},
                        {"armature", joint.armature},
                        {"damping", joint.damping},
                        {"friction", joint.friction}});
      }
    }
    return list;
  }

  [[nodiscard]] Json common(const scene::Slice& slice) const {
    Json entry{{"name", slice.name}, {"type", slice.type}, {"size", slice.size}};
    if (!slice.joints.empty()) entry["joints"] = pick(joint_names_, slice.joints);
    if (!slice.links.empty()) entry["links"] = pick(link_names_, slice.links);
    if (slice.frame) entry["frame"] = *slice.frame == kernels::none ? "world" : link_names_[*slice.frame];
    return entry;
  }

  [[nodiscard]] Json action(const scene::Slice& slice) const {
    Json entry = common(slice);
    for (const kernels::Actuator& actuator : task_.actuators) {
      if (actuator.action < slice.first || actuator.action >= slice.first + slice.size) continue;
      entry["scale"].push_back(actuator.scale);
      entry["offset"].push_back(actuator.offset);
    }
    for (const kernels::Effector& effector : task_.effectors) {
      if (effector.first_action != slice.first) continue;
      for (int i = 0; i < slice.size; ++i) entry["scale"].push_back(i < 3 ? effector.scale : effector.rotation_scale);
      entry["damping"] = effector.damping;
      entry["free_rotation"] = effector.rotation_weight == 0;
    }
    const kernels::ActionFilter& filter = task_.action_filters[slice.first];
    entry["clip"] = filter.clip;
    if (filter.smoothing > 0) entry["smoothing"] = filter.smoothing;
    return entry;
  }

  [[nodiscard]] Json group(std::size_t g) const {
    const scene::History& history = task_.histories[g];
    Json terms = Json::array();
    for (const scene::Slice& slice : task_.observations[g]) {
      Json& term = terms.emplace_back(common(slice));
      for (const kernels::Column& column : std::span(task_.columns).subspan(slice.first, slice.size)) {
        term["scale"].push_back(column.scale);
        term["offset"].push_back(column.offset);
      }
      if (!slice.parts.empty()) term["parts"] = slice.parts;
      if (!slice.form.empty()) term["as"] = slice.form;
      if (!slice.image.empty()) term["image"] = slice.image;
      if (!slice.ahead.empty()) term["ahead"] = slice.ahead;
      if (slice.size > 0 && task_.columns[slice.first].history != history.length)
        term["history"] = task_.columns[slice.first].history;
    }
    const kernels::Group& sizes = task_.groups[g];
    Json json{{"size", sizes.size}, {"history", history.length}, {"clip", sizes.clip}, {"terms", terms}};
    if (!history.order.empty()) json["history_order"] = history.order;
    return json;
  }

  const scene::Scene& scene_;
  const scene::Task& task_;
  std::vector<std::string> joint_names_;
  std::vector<std::string> link_names_;  ///< hidden ones included
};

}  // namespace

std::string describe_task(const scene::Scene& scene, const scene::Task& task) {
  return Describer(scene, task).whole().dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

}  // namespace droves
