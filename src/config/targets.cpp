#include "config/targets.hpp"

#include <algorithm>

#include "base/messages.hpp"
#include "config/patterns.hpp"

namespace droves::scene {
namespace {

using Keys = std::span<const std::string>;

/// Whatever has properties: the scene, the ground, a tree, a link or a joint.
struct Owner {
  std::string path;
  int tree = 0;
  int item = 0;
  std::string name{};  ///< of a robot or an object
};

bool has_key(const Properties& properties, const std::string& key) { return contains(names_of(properties), key); }

class Finder {
 public:
  Finder(const Scene& scene, std::string place) : scene_(scene), place_(std::move(place)) {}

  std::vector<Target> find(Keys keys) && {
    if (keys.size() == 2 && keys[0] == "terrain" && keys[1] == "tile") return tile();
    if (keys.size() > 2 && keys[0] == "task" && keys[1] == "pushes") return in_pushes(keys.subspan(2));
    if (keys.size() > 2 && keys[0] == "sensors") return in_sensors(keys.subspan(1));
    refuse_shared(
        keys[0],
        {"version",      "worlds",  "seed",         "duration", "timestep",   "solver",        "friction_combine",
         "packages",     "terrain", "collisions",   "sensors",  "parameters", "task",          "sampling",
         "samples",      "metrics", "failure",      "success",  "early_stop", "measure_every", "record",
         "correlations", "meshes",  "convex_parts", "train",    "fit"});
    if (keys[0] == "robots" || keys[0] == "objects") {
      in_trees(keys[0], keys.subspan(1));
    } else if (keys[0] == "ground") {
      if (!scene_.ground) refuse(place_, "the scene has no ground; add the key `ground`");
      add({"ground"}, properties_in({Section::ground}), keys.subspan(1));
    } else if (keys[0] == "light") {
      add({"light"}, properties_in({Section::light}), keys.subspan(1));
    } else if (keys[0] == "control") {
      if (keys.size() > 1) refuse_shared(keys[1], {"type", "every"});
      add({"control"}, properties_in({Section::control}), keys.subspan(1));
    } else {
      add({}, properties_in({Section::scene}), keys, {"ground", "robots", "objects", "control", "light"});
    }
    if (targets_.empty())
      refuse(place_,
             "there is nothing to draw: an attached robot has no pose or velocity of its own, and one without joints "
             "no delay");
    return std::move(targets_);
  }

 private:
  void refuse_shared(const std::string& key, const Names& shared) const {
    if (contains(shared, key)) refuse(place_, key + " is the same for all worlds, so it cannot be randomised");
  }

  void need_more(Keys keys, const std::string& path, const std::string& what) const {
    if (keys.empty()) refuse(place_, path + " is not a number; go on with " + what);
  }

  [[nodiscard]] std::vector<Target> tile() const {
    if (!scene_.terrain || scene_.terrain->starts.empty())
      refuse(place_, "the scene has no tiles; add `tiles` to the terrain");
    const Range tiles{0, static_cast<double>(scene_.terrain->starts.size() - 1), "the index of a tile, from 0"};
    return {{{Field::tile}, tiles, "terrain.tile", ""}};
  }

  std::vector<Target> in_pushes(Keys keys) {
    if (!scene_.push_scale) refuse(place_, "the scene has no pushes; add `pushes` to the task");
    add({"task.pushes"}, properties_in({Section::pushes}), keys);
    return std::move(targets_);
  }

  std::vector<Target> in_sensors(Keys keys) {
    if (!has_key(properties_in({Section::sensor, Section::camera}), keys[1]))
      refuse(place_,
             keys[1] +
                 " is the same for all worlds, so it cannot be randomised; a sensor's delay can, and a camera's " +
                 join(names_of(properties_in({Section::camera}))));
    const bool is_for_all = has_key(properties_in({Section::sensor}), keys[1]);
    for (const int sensor : pick_names(keys[0], names_of(scene_.sensors), "sensor", place_)) {
      if (!is_for_all && !scene_.sensors[sensor].is_camera()) continue;
      add({extend_path("sensors", scene_.sensors[sensor].name), 0, sensor},
          properties_in({Section::sensor, Section::camera}), keys.subspan(1));
    }
    if (targets_.empty()) refuse(place_, "only a camera has a " + keys[1] + " that can be randomised");
    return std::move(targets_);
  }

  void in_trees(const std::string& list, Keys keys) {
    const bool objects = list == "objects";
    need_more(keys, list, "a name");
    const std::vector<Owner> owners = owners_in(list);
    const Names names = names_of(owners);
    std::vector<int> picks = pick_names(keys[0], names, objects ? "object" : "robot", place_);
    if (objects && keys.size() > 1) refuse_shared(keys[1], shared_object_keys());
    if (objects && keys.size() > 1) keep_those_with_key(picks, owners, keys[1]);
    for (const int pick : picks) {
      const bool has_links = scene_.trees[owners[pick].tree].links.size() > 1;
      if (objects && has_links && keys.size() > 1 && has_key(properties_in({Section::surface}), keys[1])) {
        in_all_links(owners[pick], keys.subspan(1));
      } else if (objects) {
        add(owners[pick], properties_of_object(owners[pick]), keys.subspan(1));
      } else {
        in_robot(owners[pick], keys.subspan(1));
      }
    }
  }

  /// The entries of `robots`, attached ones included, or of `objects`.
  [[nodiscard]] std::vector<Owner> owners_in(const std::string& list) const {
    std::vector<Owner> owners;
    for (std::size_t i = 0; i < scene_.trees.size(); ++i) {
      const Tree& tree = scene_.trees[i];
      if (tree.is_object != (list == "objects")) continue;
      for (const Link& link : tree.links) {
        const std::string& name = owner_of(tree, link);
        if (!owners.empty() && owners.back().name == name) continue;
        owners.push_back({extend_path(list, name), static_cast<int>(i), 0, name});
      }
    }
    return owners;
  }

  [[nodiscard]] Properties properties_of_object(const Owner& object) const {
    return object_properties(scene_.trees[object.tree]);
  }

  /// Lets `objects.*.box` mean the boxes among the objects.
  void keep_those_with_key(std::vector<int>& picks, const std::vector<Owner>& objects, const std::string& key) const {
    const auto lacks_key = [&](int pick) { return !has_key(properties_of_object(objects[pick]), key); };
    if (!std::all_of(picks.begin(), picks.end(), lacks_key)) std::erase_if(picks, lacks_key);
  }

  void in_robot(const Owner& owner, Keys keys) {
    const std::string key = keys.empty() ? "" : keys[0];
    refuse_shared(key, shared_robot_keys());
    if (key == "joints") {
      in_joints(owner, keys.subspan(1));
    } else if (key == "links") {
      in_links(owner, keys.subspan(1));
    } else if (has_key(properties_in({Section::surface}), key)) {
      in_all_links(owner, keys);
    } else if (has_key(properties_in({Section::command}), key)) {
      in_all_joints(owner, keys);
    } else if (!has_key(properties_in({Section::placement, Section::turn}), key) ||
               owner.name == scene_.trees[owner.tree].name) {
      add(owner, properties_in({Section::placement, Section::turn}), keys,
          keys_with(keys_with({"joints", "links"}, properties_in({Section::surface})),
                    properties_in({Section::command})));
    }
  }

  void in_joints(const Owner& owner, Keys keys) {
    const Tree& robot = scene_.trees[owner.tree];
    const std::string path = extend_path(owner.path, "joints");
    need_more(keys, path, "a name or a pattern");
    for (const int joint : pick_joints(keys[0], robot, place_, owner.name)) {
      add({extend_path(path, robot.joints[joint].name), owner.tree, joint},
          properties_in({Section::joint, Section::command}), keys.subspan(1));
      targets_.back().is_named = names_joint(keys[0], robot, joint);
    }
  }

  void in_links(const Owner& owner, Keys keys) {
    const Tree& robot = scene_.trees[owner.tree];
    const std::string path = extend_path(owner.path, "links");
    need_more(keys, path, "a name or a pattern");
    if (keys.size() > 1) refuse_shared(keys[1], {"shapes"});
    for (const int link : pick_links(keys[0], robot, place_, owner.name)) {
      add({extend_path(path, robot.links[link].name), owner.tree, link},
          properties_in({Section::link, Section::surface}), keys.subspan(1));
    }
  }

  void in_all_links(const Owner& robot, Keys keys) {
    const std::vector<Link>& links = scene_.trees[robot.tree].links;
    for (std::size_t i = 0; i < links.size(); ++i) {
      if (links[i].hidden || owner_of(scene_.trees[robot.tree], links[i]) != robot.name) continue;
      const std::size_t first = targets_.size();
      add({extend_path(robot.path + ".links", links[i].name), robot.tree, static_cast<int>(i)},
          properties_in({Section::surface}), keys);
      for (Target& target : std::span(targets_).subspan(first)) {
        target.group =
            extend_path(robot.path, keys[0]) + (target.is_part ? target.name.substr(target.name.rfind('.')) : "");
        target.is_shared = target.is_part;
      }
    }
  }

  void in_all_joints(const Owner& robot, Keys keys) {
    const std::vector<Joint>& joints = scene_.trees[robot.tree].joints;
    for (std::size_t i = 0; i < joints.size(); ++i) {
      if (owner_of(scene_.trees[robot.tree], joints[i]) != robot.name) continue;
      add({extend_path(robot.path + ".joints", joints[i].name), robot.tree, static_cast<int>(i)},
          properties_in({Section::command}), keys);
      targets_.back().group = extend_path(robot.path, keys[0]);
    }
  }

  /// `keys` are a property and perhaps one of its parts. `other_keys` could also have stood there.
  void add(const Owner& owner, const Properties& properties, Keys keys, const Names& other_keys = {}) {
    const Names all_keys = keys_with(other_keys, properties);
    need_more(keys, owner.path, join(all_keys, "or"));
    const auto property =
        std::find_if(properties.begin(), properties.end(), [&](const Property& at) { return at.name == keys[0]; });
    if (property == properties.end()) refuse_unknown_key(place_, keys[0], all_keys, owner.path);

    const Names& parts = property->parts;
    Target target{{property->field, owner.tree, owner.item}, property->range, extend_path(owner.path, keys[0]), ""};
    const std::string path = target.name;
    if (keys.size() > 1 && !parts.empty() && !contains(parts, keys[1]))
      refuse_unknown_key(place_, keys[1], parts, path);
    if (keys.size() > (parts.empty() ? 1 : 2)) {
      refuse(place_, "the path goes on past a single number in " + path + ", with " + quote(keys.back()));
    }
    target.is_part = !parts.empty();
    if (parts.empty()) targets_.push_back(target);
    for (const std::string& part : parts) {
      target.name = extend_path(path, part);
      if (keys.size() == 1) target.group = path;
      if (keys.size() == 1 || keys[1] == part) targets_.push_back(target);
      ++target.quantity.part;
    }
  }

  const Scene& scene_;
  std::string place_;
  std::vector<Target> targets_;
};

}  // namespace

std::vector<Target> find_targets(const Path& path, const Scene& scene, const std::string& place) {
  return Finder(scene, place).find(path);
}

}  // namespace droves::scene
