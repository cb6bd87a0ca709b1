#include "policy/mjlab.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/messages.hpp"
#include "base/names.hpp"
#include "base/numbers.hpp"
#include "droves/error.hpp"

namespace droves::policy {
namespace {

std::string without_robot(const std::string& joint) { return joint.substr(joint.rfind('/') + 1); }

class MjlabCheck {
 public:
  using Json = nlohmann::json;

  MjlabCheck(const Metadata& metadata, const Json& task)
      : metadata_(metadata), task_(task), joints_(list("joint_names")) {
    std::ranges::transform(joints_, joints_.begin(), without_robot);
  }

  void compare_actions() const {
    const Json& actions = task_.at("actions");
    Names driven;
    for (const Json& action : actions) {
      if (action.at("type") != "position")
        differ("actions that are positions", "the action " + action.at("name").dump());
      driven = driven + joints_of(action);
    }
    compare_order(driven, "actions");
    // Its lists leave out joints that have no drive or no action, and a scale may be one for all.
    const auto compare = [&](const std::string& key, const std::string& noun, const std::string& joint, double given) {
      const Names entries = list(key);
      const Names& owners = entries.size() == joints_.size() ? joints_ : driven;
      if (entries.size() != owners.size() && entries.size() != 1) return;
      const auto index = entries.size() == 1 ? 0 : std::ranges::find(owners, joint) - owners.begin();
      compare_number(entries[index], given, noun + " of " + quote(joint));
    };
    for (const Json& action : actions) {
      const Names joints = joints_of(action);
      for (std::size_t i = 0; i < joints.size(); ++i) {
        const Json& settings = *std::ranges::find(task_.at("joints"), action.at("joints").at(i),
                                                  [](const Json& joint) { return joint.at("name"); });
        compare("default_joint_pos", "the rest position", joints[i], action.at("offset").at(i));
        compare("action_scale", "the action's scale", joints[i], action.at("scale").at(i));
        compare("joint_stiffness", "the kp", joints[i], settings.at("kp"));
        compare("joint_damping", "the kd", joints[i], settings.at("kd"));
      }
    }
  }

  /// A term with a name of its own, or one that reads a sensor, may stand for anything.
  void compare_observations() const {
    static const std::map<std::string, std::string> types{{"base_lin_vel", "linear_velocity"},
                                                          {"base_ang_vel", "angular_velocity"},
                                                          {"projected_gravity", "gravity"},
                                                          {"joint_pos", "joint_position"},
                                                          {"joint_vel", "joint_velocity"},
                                                          {"actions", "action"},
                                                          {"command", "command"},
                                                          {"velocity_commands", "command"}};
    const Json& group = task_.at("observations").front();
    const Json& terms = group.at("terms");
    const Names names = list("observation_names");
    const auto reads_anything = [](const Json& term) {
      return term.at("type") == "sensor" || term.at("type") == "custom";
    };
    auto next = terms.begin();
    for (std::size_t i = 0; i < names.size(); ++i) {
      const auto type = types.find(names[i]);
      const auto is_it = [&](const Json& term) { return type != types.end() && term.at("type") == type->second; };
      auto term = std::find_if(next, terms.end(), is_it);
      if (term == terms.end() && type != types.end() &&
          (std::ranges::any_of(terms, is_it) || std::ranges::none_of(terms, reads_anything)))
        differ("the observations " + join(names), "no " + type->second + " in that place");
      if (term == terms.end() && terms.size() == names.size()) term = terms.begin() + static_cast<std::ptrdiff_t>(i);
      if (term == terms.end()) continue;
      next = term + 1;
      compare_term(i, *term, term->value("history", group.at("history").get<int>()));
    }
  }

  [[noreturn]] static void differ(const std::string& trained, const std::string& given) {
    throw InputError("mjlab trained it with " + trained + ", but the config has " + given +
                     "; change the config, or if that is meant, set `control.check_metadata: false`");
  }

 private:
  static Names split(const std::string& text, char separator) {
    Names entries;
    std::istringstream stream(text);
    for (std::string entry; std::getline(stream >> std::ws, entry, separator);) entries.push_back(entry);
    return entries;
  }
  [[nodiscard]] Names list(const std::string& key) const {
    return metadata_.contains(key) ? split(metadata_.at(key), ',') : Names{};
  }

  static Names joints_of(const Json& term) {
    Names joints = term.value("joints", Names{});
    std::ranges::transform(joints, joints.begin(), without_robot);
    return joints;
  }

  static void compare_number(const std::string& entry, double given, const std::string& noun) {
    const std::optional<double> trained = parse_number(entry);
    if (!trained) throw InputError("its metadata has " + quote(entry) + " for " + noun + ", expected a number");
    if (std::abs(*trained - given) > 1e-3 + 1e-3 * std::abs(given))
      differ(short_text(*trained) + " as " + noun, short_text(given));
  }

  void compare_order(const Names& given, const std::string& noun) const {
    auto next = joints_.begin();
    for (const std::string& joint : given) {
      next = std::find(next, joints_.end(), joint);
      if (next == joints_.end())
        differ("the joints " + join(joints_),
               quote(joint) + (contains(joints_, joint) ? " in another place" : "") + " in its " + noun);
    }
  }

  void compare_term(std::size_t index, const Json& term, int history) const {
    const std::string name = "the observation " + term.at("name").dump();
    compare_order(joints_of(term), "observation " + term.at("name").dump());
    if (const Names lengths = list("observation_terms_history_length"); index < lengths.size())
      compare_number(parse_number(lengths[index]) == 0.0 ? "1" : lengths[index], history, "the history of " + name);
    const Names all_scales = list("observation_terms_scale");
    const Names scales = index < all_scales.size() ? split(all_scales[index], ';') : Names{};
    const Json& given = term.at("scale");
    for (std::size_t i = 0; i < given.size() && (scales.size() == 1 || scales.size() == given.size()); ++i)
      compare_number(scales[i % scales.size()], given.at(i), "the scale of " + name);
  }

  const Metadata& metadata_;
  const Json& task_;
  Names joints_;
};

}  // namespace

bool is_from_mjlab(const Metadata& metadata) {
  return metadata.contains("joint_names") && metadata.contains("observation_names");
}

void compare_with_mjlab(const Metadata& metadata, const nlohmann::json& task, bool has_history) {
  const MjlabCheck check(metadata, task);
  check.compare_actions();
  check.compare_observations();
  if (has_history && task.at("observations").front().value("history_order", "time") != "term")
    MjlabCheck::differ("each term's history in one piece", "no `history_order: term` in its group of observations");
}

}  // namespace droves::policy
