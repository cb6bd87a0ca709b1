#include "task/study/sections.hpp"

namespace droves::scene {
namespace {

using kernels::Item;
using kernels::Reduction;
using Kind = kernels::SignalKind;

/// Each margin gets its share of the search, so a condition on many numbers has one for all of them.
constexpr std::size_t most_margins_of_a_condition = 6;

class MarginWriter {
 public:
  MarginWriter(TaskReader& reader, Study& study, int condition)
      : reader_(reader), study_(study), condition_(condition), is_success_(condition >= study.failures) {}

  void write() {
    const kernels::Term term = reader_.task.terms[condition_];
    const auto first = reader_.task.items.begin() + term.first_item;
    std::vector<Item> items(first + 1, first + term.items);
    if (items.front().value.kind == Kind::custom)
      return add("", {{.value = {}, .reference = items.front().value}}, is_success_ ? -1 : 1);
    if (items.front().shape != kernels::Shape::outside) return write_for_contacts(items);
    for (Item& item : items) item.shape = kernels::Shape::depth;
    const bool holds_within = term.finish == kernels::Finish::negation;
    if (holds_within || is_success_) return add("", items, holds_within == is_success_ ? 1 : -1);

    // Either bound is a way to fail of its own, which may be far likelier than its distance suggests.
    std::vector<Item> below;
    std::vector<Item> above;
    for (const Item& item : items) {
      if (item.low > -range::largest) below.emplace_back(item).high = range::largest;
      if (item.high < range::largest) above.emplace_back(item).low = -range::largest;
    }
    const bool apart = items.size() > 1 && below.size() + above.size() <= most_margins_of_a_condition;
    const bool has_both = !below.empty() && !above.empty();
    for (const auto& [side, bounded] : {std::pair(".below", below), std::pair(".above", above)}) {
      const std::string suffix = has_both ? side : "";
      if (!apart) add(suffix, bounded, 1);
      for (std::size_t i = 0; apart && i < bounded.size(); ++i) add(suffix + "." + std::to_string(i), {bounded[i]}, 1);
    }
  }

 private:
  /// A touch has no distance, so a link's height, or its distance from the other link, stands in for one.
  void write_for_contacts(const std::vector<Item>& touches) {
    std::vector<Item> items;
    for (const Item& touch : touches) {
      const kernels::Signal& signal = touch.value;
      if (is_success_) {
        items.push_back(
            {.value = {Kind::zero}, .reference = {Kind::contact_force, signal.subject, signal.part, signal.other}});
      } else if (signal.other >= 0) {
        items.push_back({{Kind::position, signal.subject, kernels::length_part, signal.other}});
      } else if (reader_.scene.ground) {
        items.push_back({{Kind::height, signal.subject}});
      }
    }
    add("", items, is_success_ ? -1 : 1);
  }

  /// A success that held from the start counts only at the end, so it has a margin there too.
  void add(const std::string& suffix, const std::vector<Item>& items, double sign) {
    if (items.empty()) return;
    const std::string name =
        (is_success_ ? "margin.success." : "margin.") + reader_.task.termination_names[condition_] + suffix;
    const auto add_metric = [&](const std::string& column, Reduction reduction) {
      add_term({items, kernels::Finish::least}, reader_.task).weight = sign;
      study_.gauges.push_back({reduction, study_.gauges[condition_].first_step});
      reader_.task.reward_names.push_back(column);
      study_.margins.push_back({condition_, column});
    };
    add_metric(name, is_success_ ? Reduction::max : Reduction::min);
    if (is_success_) add_metric(name + ".final", Reduction::final);
  }

  TaskReader& reader_;
  Study& study_;
  int condition_;
  bool is_success_;
};

}  // namespace

void add_margins(TaskReader& reader, Study& study) {
  for (int condition = 0; condition < reader.task.settings.terminations; ++condition)
    MarginWriter(reader, study, condition).write();
}

}  // namespace droves::scene
