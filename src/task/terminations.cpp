#include <cmath>
#include <numbers>

#include "task/motion/motion.hpp"

namespace droves::scene {
namespace {

using Kind = kernels::SignalKind;

/// By default of the base and all that is welded to it.
Formula base_contact(const Value& entry, TaskReader& reader) {
  const std::vector<int> path = reader.joints_carrying(reader.base());
  return touching(entry, reader, reader.robot_links([&](int link) { return reader.joints_carrying(link) == path; }));
}

Formula tilt(const Value& entry, TaskReader& reader) {
  const double angle = number_or(entry, "angle", 1, {0, std::numbers::pi, "an angle from 0 to pi"});
  return {{outside({Kind::gravity, reader.base(), 2, reader.base()}, -unlimited, -std::cos(angle))}};
}

Formula height(const Value& entry, TaskReader& reader) {
  std::vector<kernels::Signal> heights;
  for (const int link : reader.links(entry, {reader.base()})) heights.push_back({Kind::height, link});
  return beyond_bounds(entry, heights);
}

Formula custom_end(const Value& entry, TaskReader& reader) {
  return {{{reader.add_custom(entry, CustomTerm::Role::termination)}}};
}

}  // namespace

Formula read_condition(const Value& entry, TaskReader& reader, const Names& other_keys) {
  static const Names bounds{"below", "above", "within"};
  static const std::vector<TermType> types = joined<TermType>({{{"contact", {"links", "against"}, base_contact},
                                                                {"tilt", {"angle"}, tilt},
                                                                {"height", Names{"links"} + bounds, height},
                                                                {"signal", bounds, {}},
                                                                {"custom", function_keys, custom_end}},
                                                               motion_terminations()});
  const bool names_signal = entry.find("type") == nullptr && entry.find("of") != nullptr;
  const TermType& type = names_signal ? *std::ranges::find(types, "signal", &TermType::name) : type_of(types, entry);
  const Names keys = Names{"type"} + other_keys + type.keys;
  if (!type.read) return beyond_bounds(entry, read_signals_of(entry, reader, keys).list);
  entry.allow_keys(keys);
  return type.read(entry, reader);
}

void read_terminations(const Value* section, TaskReader& reader) {
  for (const Value* entry : entries_of(section)) {
    const Value* time_out = entry->find("time_out");
    add_term(read_condition(*entry, reader, {"time_out"}), reader.task).truncates =
        time_out != nullptr && time_out->as_flag();
    reader.task.termination_names.push_back(entry->key);
  }
  reader.task.settings.terminations = static_cast<int>(reader.task.terms.size());
}

}  // namespace droves::scene
