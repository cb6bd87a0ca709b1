#include "base/messages.hpp"
#include "task/motion/motion.hpp"

namespace droves::scene {
namespace {

/// By default the root, and each link that a joint moves.
void read_tracked_links(const Value& entry, TaskReader& reader) {
  Task& task = reader.task;
  const auto moves = [&](int link) { return reader.link(link).parent < 0 || reader.link(link).joint >= 0; };
  task.tracked_links = reader.links(entry, reader.robot_links(moves));
  task.scored_links = static_cast<int>(task.tracked_links.size());
  const Value* given = entry.find("anchor");
  const int anchor = given != nullptr ? reader.pick_link(*given) : reader.base();
  task.settings.motion.anchor =
      static_cast<int>(std::ranges::find(task.tracked_links, anchor) - task.tracked_links.begin());
  if (task.settings.motion.anchor == task.scored_links) task.tracked_links.push_back(anchor);
  for (const int link : task.tracked_links) {
    if (reader.tree_of_link(link) != task.tree)
      entry.fail("tracks " + quote(reader.link_name(link)) + ", which is no link of the task's robot");
  }
}

void read_start_noise(const Value& noise, kernels::Motion& motion) {
  const Names of_root{"position", "orientation", "velocity", "angular_velocity"};
  noise.allow_keys(of_root + Names{"joints"});
  for (std::size_t i = 0; i < of_root.size(); ++i) {
    const Value* given = noise.find(of_root[i]);
    if (given == nullptr) continue;
    given->read_vector(i == 1 ? Names{"roll", "pitch", "yaw"} : Names{"x", "y", "z"}, range::not_negative,
                       std::span(motion.root_noise).subspan(3 * i, 3));
  }
  motion.joint_noise = number_or(noise, "joints", 0, range::not_negative);
}

}  // namespace

void read_motion(const Value& entry, TaskReader& reader) {
  entry.allow_keys({"files", "fps", "joints", "quaternion", "anchor", "links", "starts", "noise"});
  Task& task = reader.task;
  kernels::Motion& motion = task.settings.motion;
  motion.command = static_cast<int>(task.command_ranges.size());
  motion.tree = task.tree;
  for (int t = 0; t < task.tree; ++t) motion.first_joint += static_cast<int>(reader.scene.trees[t].joints.size());
  motion.joints = static_cast<int>(reader.scene.trees[task.tree].joints.size());
  read_tracked_links(entry, reader);
  motion.frame_size =
      kernels::Motion::link_size * (1 + static_cast<int>(task.tracked_links.size())) + 2 * motion.joints;
  if (const Value* starts = entry.find("starts")) {
    const Names choices{"failures", "anywhere", "beginning"};
    motion.starts =
        static_cast<kernels::MotionStarts>(std::ranges::find(choices, starts->as_choice(choices)) - choices.begin());
  }
  if (const Value* noise = section(entry, "noise")) read_start_noise(*noise, motion);
  task.motion = load_motion(entry, reader);
}

void check_reference_actions(const Value& section, const TaskReader& reader) {
  for (const Slice& action : reader.task.actions) {
    if (action.type != "reference") continue;
    const Value& entry = *section.find(action.name);
    if (!reader.task.motion) entry.fail("needs a reference; add `motion` to task.commands");
    if (std::ranges::any_of(action.joints, [&](int joint) { return reader.tree_of_joint(joint) != reader.task.tree; }))
      entry.fail("drives a joint that the motion lacks, as it is not of the task's robot");
  }
}

}  // namespace droves::scene
