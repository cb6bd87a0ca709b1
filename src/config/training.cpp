#include <algorithm>

#include "base/messages.hpp"
#include "config/sections.hpp"

namespace droves::scene {
namespace {

/// Calls `check` with each of these entries that the map has, and drops the result.
template <typename Check>
void check_each(const Value& map, const Names& keys, Check check) {
  for (const std::string& key : keys) {
    if (const Value* value = map.find(key)) static_cast<void>(check(*value));
  }
}

void check_network(const Value& network) {
  Names keys{"observations", "layers", "activation", "file", "class", "arguments"};
  if (network.key == "actor") keys.emplace_back("memory");
  network.allow_keys(keys);
  check_each(network, {"observations", "file", "class"}, [](const Value& value) { return value.as_text(); });
  check_each(network, {"arguments"}, [](const Value& value) { return value.as_map(); });
  check_each(network, {"activation"}, [](const Value& value) {
    return value.as_choice({"silu", "elu", "relu", "tanh"});
  });
  check_each(network, {"memory"}, [](const Value& value) { return value.as_choice({"none", "gru", "lstm"}); });
  if (const Value* layers = network.find("layers")) {
    if (!layers->entries.empty()) layers->fail("is a list of the widths of the hidden layers, such as [256, 128]");
    for (const Value& width : layers->as_list()) static_cast<void>(width.as_count());
  }
  const bool is_users = network.find("file") != nullptr;
  for (const Value& entry : network.as_map()) {
    if (is_users && contains({"layers", "activation", "memory"}, entry.key)) {
      entry.fail("is for the built-in network, so it does not go with `file`");
    }
    if (!is_users && contains({"class", "arguments"}, entry.key)) entry.fail("needs `file`");
  }
}

void check_schedule(const Value& schedule) {
  if (schedule.as_map().empty()) schedule.fail("is empty, expected iterations with their values, as in {0: 1, 200: 2}");
  const std::size_t size = one_or_many(schedule.entries.front()).size();
  for (const Value& point : schedule.entries) {
    Value iteration{.kind = Value::Kind::scalar, .place = point.place, .path = "an iteration of " + schedule.path};
    iteration.text = point.key;
    static_cast<void>(iteration.as_whole_number(0, 1'000'000'000));
    for (const Value& number : one_or_many(point)) static_cast<void>(number.as_number(range::finite));
    if (one_or_many(point).size() != size) point.fail("has another number of values than the first iteration");
  }
}

}  // namespace

void check_training(const Value& train) {
  train.allow_keys({"iterations", "steps",      "epochs",          "minibatches", "learning_rate",
                    "kl",         "gamma",      "lambda",          "clip",        "entropy",
                    "std",        "optimizer",  "mixed_precision", "normalize",   "symmetry",
                    "actor",      "critic",     "curriculum",      "start_from",  "checkpoint_every",
                    "evaluate",   "cuda_graph", "teacher"});
  check_each(train, {"iterations", "steps", "epochs", "minibatches"},
             [](const Value& value) { return value.as_count(); });
  check_each(train, {"learning_rate", "clip", "std"},
             [](const Value& value) { return value.as_number(range::positive); });
  check_each(train, {"kl", "entropy", "checkpoint_every", "evaluate"},
             [](const Value& value) { return value.as_number(range::not_negative); });
  check_each(train, {"gamma", "lambda"}, [](const Value& value) { return value.as_number(range::fraction); });
  check_each(train, {"mixed_precision", "normalize", "symmetry", "cuda_graph"},
             [](const Value& value) { return value.as_flag(); });
  check_each(train, {"optimizer"}, [](const Value& value) { return value.as_choice({"adam", "muon"}); });
  check_each(train, {"start_from"}, [](const Value& value) { return value.as_text(); });
  if (const Value* teacher = train.find("teacher")) {
    teacher->allow_keys({"policy", "observations"});
    static_cast<void>(required(*teacher, "policy"));
    check_each(*teacher, {"policy", "observations"}, [](const Value& value) { return value.as_text(); });
  }
  for (const char* name : {"actor", "critic"}) {
    if (const Value* network = train.find(name)) check_network(*network);
  }
  if (const Value* curriculum = section(train, "curriculum"))
    std::ranges::for_each(curriculum->as_map(), check_schedule);
}

}  // namespace droves::scene
