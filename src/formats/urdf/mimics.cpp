#include "formats/urdf/mimics.hpp"

#include <algorithm>
#include <map>

#include "base/names.hpp"
#include "formats/urdf/joints.hpp"
#include "robot/kinematics.hpp"

namespace droves::scene {
namespace {

using tinyxml2::XMLElement;

std::string joint_name_of(const XMLElement& joint) { return joint.Attribute("name"); }

bool is_fixed(const XMLElement& joint) { return joint.Attribute("type", "fixed") != nullptr; }

const XMLElement* mimic_of(const XMLElement& joint) { return joint.FirstChildElement("mimic"); }

/// follower = multiplier * leader + offset, for a leader that follows nothing.
struct Chain {
  const XMLElement* leader;
  double multiplier = 1;
  double offset = 0;
};

class ChainFinder {
 public:
  ChainFinder(const std::vector<OutlineEntry>& outline, std::string file) : file_(std::move(file)) {
    for (const OutlineEntry& entry : outline) {
      if (entry.joint != nullptr) joints_[joint_name_of(*entry.joint)] = entry.joint;
    }
  }

  [[nodiscard]] Chain follow(const XMLElement& follower) const {
    Chain chain{&follower};
    Names visited;
    while (mimic_of(*chain.leader) != nullptr && !is_fixed(*chain.leader)) {
      const XMLElement& joint = *chain.leader;
      const auto seen = std::find(visited.begin(), visited.end(), joint_name_of(joint));
      if (seen != visited.end()) refuse_cycle(joint, Names(seen, visited.end()));
      visited.push_back(joint_name_of(joint));
      chain.offset += chain.multiplier * number_in(*mimic_of(joint), "offset", 0);
      chain.multiplier *= number_in(*mimic_of(joint), "multiplier", 1);
      chain.leader = &leader_of(joint);
    }
    return chain;
  }

 private:
  [[noreturn]] void fail(const XMLElement& joint, const std::string& cause) const {
    refuse(place_in(file_, mimic_of(joint)->GetLineNum()), "joint " + quote(joint_name_of(joint)) + ": " + cause);
  }

  [[noreturn]] void refuse_cycle(const XMLElement& joint, const Names& cycle) const {
    if (cycle.size() == 1) fail(joint, "it mimics itself; name another joint, or remove <mimic>");
    fail(joint, name_all("joint", cycle) + " mimic each other in a cycle; remove <mimic> from the one that leads");
  }

  [[nodiscard]] const XMLElement& leader_of(const XMLElement& joint) const {
    const std::string name = mimic_of(joint)->Attribute("joint");
    const auto found = joints_.find(name);
    if (found == joints_.end()) refuse_unknown(joint, name);
    for (const XMLElement* end : {&joint, found->second}) {
      const std::string type = end->Attribute("type");
      if (type != "planar" && type != "floating") continue;
      fail(joint, "it mimics " + quote(name) + ", but " + quote(joint_name_of(*end)) + " is " + type +
                      ", and only joints with one degree of freedom can be coupled; remove <mimic>");
    }
    return *found->second;
  }

  [[noreturn]] void refuse_unknown(const XMLElement& joint, const std::string& name) const {
    Names others;
    for (const auto& [other, element] : joints_) {
      if (element != &joint) others.push_back(other);
    }
    fail(joint, "it mimics " + quote(name) + ", which is not a joint; correct the name" +
                    (others.empty() ? "" : " (the nearest is " + quote(nearest_name(name, others)) + ")") +
                    ", or remove <mimic>");
  }

  std::string file_;
  std::map<std::string, const XMLElement*> joints_;
};

struct Interval {
  double lower;
  double upper;
};

/// The part of a leader's `travel` that keeps a follower within its limits. Its ends are crossed if there is none.
Interval narrowed(Interval travel, const Joint& follower, const Mimic& mimic) {
  if (mimic.multiplier == 0) {
    return mimic.offset >= follower.lower && mimic.offset <= follower.upper ? travel : Interval{1, 0};
  }
  const double one_end = (follower.lower - mimic.offset) / mimic.multiplier;
  const double other_end = (follower.upper - mimic.offset) / mimic.multiplier;
  return {std::max(travel.lower, std::min(one_end, other_end)), std::min(travel.upper, std::max(one_end, other_end))};
}

void reconcile_limits(Tree& tree, Warnings& warnings) {
  constexpr double least_travel = 1e-4;  // what limits that were rounded to a few digits can leave
  std::vector<Interval> travels;
  travels.reserve(tree.joints.size());
  for (const Joint& joint : tree.joints) travels.push_back({joint.lower, joint.upper});
  DoubtedJoints dropped;
  for (Joint& joint : tree.joints) {
    if (!joint.mimic) continue;
    Interval& travel = travels[joint.mimic->leader];
    const Interval left = narrowed(travel, joint, *joint.mimic);
    if (left.upper - left.lower >= std::min(least_travel, travel.upper - travel.lower)) {
      travel = left;
      tree.joints[joint.mimic->leader].position = std::clamp(0.0, travel.lower, travel.upper);
    } else {
      joint.lower = -unlimited;
      joint.upper = unlimited;
      dropped.add(joint.name, joint.line);
    }
  }
  dropped.report(tree.file, "the limits contradict <mimic>, as they leave the leader no room to move, and are dropped",
                 warnings);
}

}  // namespace

void read_mimics(const std::vector<OutlineEntry>& outline, Tree& tree, Warnings& warnings) {
  std::map<std::string, int> index;
  for (std::size_t i = 0; i < tree.joints.size(); ++i) index[tree.joints[i].name] = static_cast<int>(i);
  const ChainFinder finder(outline, tree.file);
  DoubtedJoints fixed;
  DoubtedJoints held;
  for (const OutlineEntry& entry : outline) {
    if (entry.joint == nullptr || mimic_of(*entry.joint) == nullptr) continue;
    const int line = mimic_of(*entry.joint)->GetLineNum();
    if (is_fixed(*entry.joint)) {
      fixed.add(joint_name_of(*entry.joint), line);
      continue;
    }
    const Chain chain = finder.follow(*entry.joint);
    Joint& follower = tree.joints[index.at(joint_name_of(*entry.joint))];
    if (is_fixed(*chain.leader)) {
      follower.position = follower.lower = follower.upper = chain.offset;
      held.add(follower.name, line);
    } else {
      follower.mimic = Mimic{index.at(joint_name_of(*chain.leader)), chain.multiplier, chain.offset};
    }
  }
  fixed.report(tree.file, "<mimic> has no effect on a fixed joint", warnings);
  held.report(tree.file, "<mimic> follows a fixed joint, which locks the follower at its offset", warnings);
  reconcile_limits(tree, warnings);
  place_followers(tree);
}

}  // namespace droves::scene
