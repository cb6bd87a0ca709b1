#include "formats/urdf/outline.hpp"

#include <algorithm>
#include <map>

#include "base/messages.hpp"
#include "base/names.hpp"

namespace droves::scene {
namespace {

using tinyxml2::XMLElement;

constexpr std::size_t most_links = 10000;

struct Node {
  std::string name;
  const XMLElement* link = nullptr;
  const XMLElement* joint = nullptr;
  int parent = -1;
  std::vector<int> children{};
};

std::string name_of(const XMLElement& element) { return element.Attribute("name"); }

std::string line_of(const XMLElement& element) { return "line " + std::to_string(element.GetLineNum()); }

class Graph {
 public:
  Graph(const XMLElement& robot, std::string file) : file_(std::move(file)) {
    for (const XMLElement* link : uniquely_named(robot, "link")) {
      if (nodes_.size() == most_links) fail(*link, "a robot may have at most " + std::to_string(most_links) + " links");
      index_[name_of(*link)] = static_cast<int>(nodes_.size());
      nodes_.push_back({name_of(*link), link});
    }
    for (const XMLElement* joint : uniquely_named(robot, "joint")) connect(*joint);
  }

  [[nodiscard]] std::vector<OutlineEntry> outline() const {
    std::vector<OutlineEntry> entries;
    std::vector<int> entry_of(nodes_.size(), -1);
    for (std::vector<int> pending = roots(); !pending.empty();) {
      const Node& node = nodes_[pending.back()];
      entry_of[pending.back()] = static_cast<int>(entries.size());
      pending.pop_back();
      entries.push_back({node.link, node.joint, node.parent < 0 ? -1 : entry_of[node.parent]});
      pending.insert(pending.end(), node.children.rbegin(), node.children.rend());
    }
    const auto unreached = std::find(entry_of.begin(), entry_of.end(), -1);
    if (unreached != entry_of.end()) refuse_cycle_above(static_cast<int>(unreached - entry_of.begin()));
    return entries;
  }

 private:
  [[noreturn]] void fail(const XMLElement& element, const std::string& cause) const {
    refuse(place_in(file_, element.GetLineNum()), cause);
  }

  [[nodiscard]] std::vector<const XMLElement*> uniquely_named(const XMLElement& robot, const char* kind) const {
    std::vector<const XMLElement*> elements;
    std::map<std::string, const XMLElement*> seen;
    for (const XMLElement* at = robot.FirstChildElement(kind); at != nullptr; at = at->NextSiblingElement(kind)) {
      const auto [first, is_new] = seen.emplace(name_of(*at), at);
      if (!is_new) {
        fail(*at,
             name_all(kind, {first->first}) + " is already defined on " + line_of(*first->second) + "; rename one");
      }
      elements.push_back(at);
    }
    return elements;
  }

  [[nodiscard]] int find_end(const XMLElement& joint, const char* end) const {
    const XMLElement& element = *joint.FirstChildElement(end);
    const std::string name = element.Attribute("link");
    if (const auto found = index_.find(name); found != index_.end()) return found->second;
    const std::string advice = name == "world" ? "add <link name=\"world\"/>"
                                               : "the nearest is " + quote(nearest_name(name, names_of(nodes_)));
    fail(element, "joint " + quote(name_of(joint)) + ": its " + end + " " + quote(name) + " is not a link; " + advice);
  }

  void connect(const XMLElement& joint) {
    const int parent = find_end(joint, "parent");
    const int child = find_end(joint, "child");
    Node& node = nodes_[child];
    if (node.joint != nullptr) {
      fail(joint, "link " + quote(node.name) + " has two parents: " + quote(nodes_[node.parent].name) +
                      " through joint " + quote(name_of(*node.joint)) + " on " + line_of(*node.joint) + ", and " +
                      quote(nodes_[parent].name) + " through joint " + quote(name_of(joint)) +
                      "; a URDF is a tree, so remove one of these joints");
    }
    node.joint = &joint;
    node.parent = parent;
    nodes_[parent].children.push_back(child);
  }

  /// The root, or nothing if every link has a parent.
  [[nodiscard]] std::vector<int> roots() const {
    std::vector<int> indices;
    Names names;
    for (const Node& node : nodes_) {
      if (node.parent >= 0) continue;
      indices.push_back(index_.at(node.name));
      names.push_back(node.name);
    }
    if (indices.size() > 1) {
      fail(*nodes_[indices[1]].link,
           name_all("link", names) + " have no parent, and only the root may have none; connect them with joints");
    }
    return indices;
  }

  [[noreturn]] void refuse_cycle_above(int start) const {
    // As many steps towards the root as there are links must end inside the cycle.
    for (std::size_t i = 0; i < nodes_.size(); ++i) start = nodes_[start].parent;
    Names links;
    Names joints;
    for (int at = start; links.empty() || at != start; at = nodes_[at].parent) {
      links.push_back(nodes_[at].name);
      joints.push_back(name_of(*nodes_[at].joint));
    }
    fail(*nodes_[start].joint, "a cycle runs through " + name_all("link", links) + " by " + name_all("joint", joints) +
                                   "; a URDF is a tree, so remove a joint");
  }

  std::string file_;
  std::vector<Node> nodes_;
  std::map<std::string, int> index_;
};

}  // namespace

std::vector<OutlineEntry> outline_tree(const XMLElement& robot, const std::string& file) {
  return Graph(robot, file).outline();
}

}  // namespace droves::scene
