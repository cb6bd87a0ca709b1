#include "policy/fit.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/messages.hpp"
#include "base/names.hpp"
#include "base/numbers.hpp"
#include "droves/error.hpp"
#include "policy/mjlab.hpp"

namespace droves::policy {
namespace {

using Json = nlohmann::json;

/// The version of Env::describe that is understood.
constexpr int known_format = 1;

/// A term of the observations or the actions.
struct Term {
  std::string type;
  std::int64_t first = 0;
  Names joints;
};

std::vector<Term> terms_of(const Json& list) {
  std::vector<Term> terms;
  std::int64_t first = 0;
  for (const Json& term : list) {
    Names joints = term.value("joints", Names{});
    for (std::string& name : joints) name.erase(0, name.rfind('/') + 1);  // the robot's name, if there are several
    terms.push_back({term.at("type"), first, std::move(joints)});
    first += term.at("size").get<int>();
  }
  return terms;
}

void compare_joints(const Term& trained, const Term& given, const std::string& noun) {
  if (trained.joints == given.joints || !std::ranges::is_permutation(trained.joints, given.joints)) return;
  const auto [expected, found] = std::ranges::mismatch(trained.joints, given.joints);
  throw InputError("it was trained with the joints of the " + noun + " " + quote(given.type) +
                   " in another order: it has " + quote(*expected) + " where the config has " + quote(*found) +
                   "; list them as " + join(trained.joints));
}

void compare_terms(const Json& trained_list, const Json& given_list, const std::string& noun) {
  const std::vector<Term> trained = terms_of(trained_list);
  const std::vector<Term> given = terms_of(given_list);
  for (const Term& term : trained) {
    const auto here = std::ranges::find_if(
        given, [&](const Term& other) { return other.type == term.type && other.first == term.first; });
    if (here != given.end()) {
      compare_joints(term, *here, noun);
    } else if (std::ranges::count(given, term.type, &Term::type) == 1 &&
               std::ranges::count(trained, term.type, &Term::type) == 1) {
      throw InputError("it was trained with the " + noun + " " + quote(term.type) + " at column " +
                       std::to_string(term.first) + ", but the config has it at column " +
                       std::to_string(std::ranges::find(given, term.type, &Term::type)->first));
    }
  }
}

std::vector<int> histories_of(const Json& group) {
  std::vector<int> lengths;
  for (const Json& term : group.at("terms"))
    lengths.insert(lengths.end(), term.at("size").get<int>(), term.value("history", group.at("history").get<int>()));
  return lengths;
}

/// Such that its order matters.
bool has_history(const Json& group) {
  return group.at("terms").size() > 1 && std::ranges::max(histories_of(group)) > 1;
}

void compare_tasks(const Json& trained, const Names& inputs, const ControllerSetting& setting) {
  if (trained.at("format") != known_format) return;
  const double period = trained.at("timestep").get<double>() * trained.at("steps_per_action").get<double>();
  if (std::abs(period - setting.period) > 0.01 * period) {
    throw InputError("it was trained to act every " + short_text(period) + " s, but the config acts every " +
                     short_text(setting.period) + " s; change `every` or `timestep`");
  }
  if (setting.description.empty()) return;
  const Json given = Json::parse(setting.description);
  compare_terms(trained.at("actions"), given.at("actions"), "action");
  if (inputs.size() != 1 || !trained.at("observations").contains(inputs[0]) || given.at("observations").empty()) return;
  const Json& trained_group = trained.at("observations").at(inputs[0]);
  const Json& given_group = given.at("observations").front();
  if (trained_group.at("history") != given_group.at("history")) {
    throw InputError("it was trained with a history of " + std::to_string(trained_group.at("history").get<int>()) +
                     " observations, but the config has " + given_group.at("history").dump());
  }
  compare_terms(trained_group.at("terms"), given_group.at("terms"), "observation");
  const std::string order = trained_group.value("history_order", "time");
  if (histories_of(trained_group) != histories_of(given_group))
    throw InputError("it was trained with other lengths of history for its terms");
  if (has_history(given_group) && order != given_group.value("history_order", "time"))
    throw InputError("it was trained with `history_order: " + order + "`; set that in the group of observations");
}

void compare_sizes(const Policy& policy, const ControllerSetting& setting) {
  if (policy.observation_size() != setting.observation_size) {
    throw InputError("it takes " + std::to_string(policy.observation_size()) + " numbers in its " +
                     name_all("input", policy.inputs()) + ", but the config gives " +
                     std::to_string(setting.observation_size) + " observations" +
                     (policy.inputs().size() > 1
                          ? "; if it is recurrent, name its state's inputs and outputs alike, as h_in and h_out"
                          : ""));
  }
  if (policy.action_size() != setting.action_size) {
    throw InputError("it gives " + std::to_string(policy.action_size()) + " actions, but the config takes " +
                     std::to_string(setting.action_size));
  }
}

}  // namespace

std::vector<std::string> check_fit(const Policy& policy, const ControllerSetting& setting) {
  const std::string file = setting.control.file.string();
  try {
    compare_sizes(policy, setting);
    if (!setting.control.checks_metadata) return {};
    if (const auto entry = policy.metadata().find("droves"); entry != policy.metadata().end()) {
      compare_tasks(Json::parse(entry->second), policy.inputs(), setting);
      return {};
    }
    const Json given = setting.description.empty() ? Json::object() : Json::parse(setting.description);
    if (given.value("observations", Json()).empty()) return {};
    const Json& group = given.at("observations").front();
    if (is_from_mjlab(policy.metadata())) {
      compare_with_mjlab(policy.metadata(), given, has_history(group));
    } else if (has_history(group) && !group.contains("history_order")) {
      return {
          file +
          ": nothing says how it takes its history, so it gets one whole observation after another. Isaac Lab's and "
          "mjlab's policies need `history_order: term` in the group of observations; `time` confirms this order"};
    }
    return {};
  } catch (const Json::exception&) {
    refuse(file, "its metadata \"droves\" is not the description of a task");
  } catch (const InputError& error) {
    refuse(file, error.what());
  }
}

}  // namespace droves::policy
