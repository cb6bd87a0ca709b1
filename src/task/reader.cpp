#include "task/reader.hpp"

#include <cmath>
#include <utility>

#include "base/file.hpp"
#include "base/messages.hpp"
#include "config/json.hpp"

namespace droves::scene {
namespace {

std::string shortest_name(int index, const std::vector<Part>& parts) {
  const Names& names = std::ranges::find(parts, index, &Part::index)->names;
  const auto shares_it = [&](const Part& part) { return part.names.front() == names.front(); };
  return std::ranges::count_if(parts, shares_it) > 1 ? names.back() : names.front();
}

}  // namespace

TaskReader::TaskReader(const Scene& scene, Task& task)
    : scene(scene),
      task(task),
      link_parts_(parts_of(scene, &Tree::links)),
      joint_parts_(parts_of(scene, &Tree::joints)) {
  for (int t = 0; t < std::ssize(scene.trees); ++t) {
    for (const Link& link : scene.trees[t].links) links_.push_back(&link);
    for (const Joint& joint : scene.trees[t].joints) joints_.push_back(&joint);
    link_trees_.resize(links_.size(), t);
    joint_trees_.resize(joints_.size(), t);
  }
  for (Part& part : link_parts_) part.preferred = link_trees_[part.index] == task.tree;
  for (Part& part : joint_parts_) part.preferred = joint_trees_[part.index] == task.tree;
}

std::vector<int> TaskReader::joints_carrying(int link) const {
  const int t = link_trees_.at(link);
  const auto first_link = std::ranges::find(link_trees_, t) - link_trees_.begin();
  const auto first_joint = std::ranges::find(joint_trees_, t) - joint_trees_.begin();
  std::vector<int> path;
  for (const Link* at = links_[link]; at->parent >= 0; at = links_[first_link + at->parent]) {
    if (at->joint >= 0) path.insert(path.begin(), static_cast<int>(first_joint) + at->joint);
  }
  return path;
}

std::vector<int> TaskReader::joints(const Value& entry) const {
  if (const Value* given = entry.find("joints")) {
    std::vector<int> picks = pick_all(*given, joint_parts_, "moving joint");
    const auto is_left_to_leader = [&](int j) {
      const auto names_it = [&](const Value& pattern) { return contains(joint_parts_[j].names, pattern.text); };
      return joint(j).mimic && std::ranges::none_of(one_or_many(*given), names_it);
    };
    std::erase_if(picks, is_left_to_leader);
    if (picks.empty()) given->fail("picks only mimic followers, which a wildcard passes over; name the joints");
    return picks;
  }
  std::vector<int> own;
  for (int j = 0; j < std::ssize(joints_); ++j) {
    if (joint_trees_[j] == task.tree && !joint(j).mimic) own.push_back(j);
  }
  if (own.empty()) entry.fail("needs joints, and " + quote(scene.trees[task.tree].name) + " has none");
  return own;
}

std::vector<int> TaskReader::links(const Value& entry, std::vector<int> otherwise) const {
  if (entry.find("links") == nullptr && !otherwise.empty()) return otherwise;
  return pick_links(required(entry, "links"));
}

std::vector<int> TaskReader::pick_links(const Value& patterns) const { return pick_all(patterns, link_parts_, "link"); }

int TaskReader::pick_link(const Value& name) const { return pick_one(name, link_parts_, "link"); }

int TaskReader::pick_link_or(const Value& name, const std::string& word) const {
  return name.text == word ? kernels::none : pick_link(name);
}

void TaskReader::read_numbers(const Value& entry, std::string_view key, const Range& range,
                              const std::vector<int>& joints, std::vector<double>& numbers) const {
  const Value* given = entry.find(key);
  if (given == nullptr) return;
  if (given->kind == Value::Kind::list) {
    if (given->items.size() != numbers.size()) {
      given->fail("has " + std::to_string(given->items.size()) + " numbers, expected one for all or " +
                  std::to_string(numbers.size()));
    }
    if (!given->entries.empty()) given->entries.front().fail("cannot be set; set the list");
    std::ranges::transform(given->items, numbers.begin(), [&](const Value& item) { return item.as_number(range); });
  } else if (given->kind == Value::Kind::map && joints.size() == numbers.size()) {
    std::vector<Part> parts(joints.size());
    for (int i = 0; i < std::ssize(joints); ++i) parts[i] = {i, joint_parts_[joints[i]].names};
    for (const Value& setting : given->entries) {
      const Value pattern{.kind = Value::Kind::scalar, .place = setting.place, .text = setting.key};
      for (const int i : pick_all(pattern, parts, "joint of this entry")) numbers[i] = setting.as_number(range);
    }
  } else {
    std::ranges::fill(numbers, given->as_number(range));
  }
}

const std::vector<int>& TaskReader::feet(const Value& entry) const {
  if (task.feet.empty()) entry.fail("needs the robot's feet; add `feet` to the task");
  return task.feet;
}

kernels::Signal TaskReader::foot_memory(int foot, int field) const {
  return {kernels::SignalKind::memory, 0, task.settings.memory.feet + foot * kernels::FootMemory::size + field};
}

int TaskReader::command(const Value& entry, const std::string& name) const {
  const auto found = std::ranges::find(task.command_names, name + ".x");
  if (found == task.command_names.end())
    entry.fail("needs a " + name + " command; add `" + name + "` to task.commands");
  return static_cast<int>(found - task.command_names.begin());
}

void TaskReader::need_clock(const Value& entry) const {
  if (task.settings.clock_period == 0) entry.fail("needs the gait's period; add `clock` to the task");
}

std::string TaskReader::link_name(int index) const { return shortest_name(index, link_parts_); }

std::string TaskReader::joint_name(int index) const { return shortest_name(index, joint_parts_); }

kernels::Signal TaskReader::add_custom(const Value& entry, CustomTerm::Role role, int size) {
  CustomTerm term{entry.key, role, size};
  if (entry.find("file") != nullptr || entry.find("function") != nullptr || entry.find("arguments") != nullptr) {
    const Value& file = required(entry, "file");
    term.file = scene.folder / file.as_text();
    read_file(term.file, file.place);  // so that it counts as an input
    const Value* function = entry.find("function");
    term.function = function != nullptr ? function->as_text() : entry.key;
    if (const Value* given = entry.find("arguments"); given != nullptr && !given->as_map().empty())
      term.arguments = json_of(*given);
  }
  const auto found = std::ranges::find(task.customs, term.name, &CustomTerm::name);
  const auto index = static_cast<int>(found - task.customs.begin());
  if (found == task.customs.end()) {
    task.customs.push_back(term);
  } else if (*found != term) {
    entry.fail("has the name of another custom term, which is of another kind, size or function; rename one");
  }
  return {kernels::SignalKind::custom, index};
}

int TaskReader::take_memory(std::size_t count) {
  return std::exchange(task.settings.memory.size, task.settings.memory.size + static_cast<int>(count));
}

int TaskReader::actions_in(double seconds) const {
  return static_cast<int>(std::min(std::round(seconds / task.settings.step_duration), 1e9));
}

int read_custom_size(const Value& entry) {
  const Value* given = entry.find("size");
  return given != nullptr ? static_cast<int>(given->as_whole_number(1, 1 << 20)) : 1;
}

std::vector<const Value*> entries_of(const Value* section) {
  std::vector<const Value*> entries;
  if (section == nullptr) return entries;
  for (const Value& entry : section->as_map()) {
    if (!entry.is_false()) entries.push_back(&entry);
  }
  return entries;
}

kernels::Span read_span(const Value& value, const Range& range) {
  if (value.kind == Value::Kind::scalar) return {value.as_number(range), value.as_number(range)};
  std::array<double, 2> ends{};
  if (value.kind == Value::Kind::map && value.entries.size() != 2) value.fail("needs low and high");
  value.read_vector({"low", "high"}, range, ends);
  if (ends[0] > ends[1]) value.fail("has its low end above its high end");
  return {ends[0], ends[1]};
}

kernels::Span read_interval(const Value& entry, const Task& task) {
  constexpr double most_actions = 1e9;
  const Value* every = entry.find("every");
  if (every == nullptr || every->is_false()) return {};
  const kernels::Span seconds = read_span(*every, range::positive);
  return {std::min(seconds.low / task.settings.step_duration, most_actions),
          std::min(seconds.high / task.settings.step_duration, most_actions)};
}

}  // namespace droves::scene
