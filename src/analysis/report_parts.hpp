#pragma once

#include <functional>

#include "analysis/html.hpp"
#include "analysis/report_style.hpp"
#include "analysis/statistics.hpp"
#include "analysis/wording.hpp"

// What the reports of a study and of a comparison share.
namespace droves::analysis {

using html::element;

// Longer lists are folded or cut; summary.json and worlds.csv have all.
inline constexpr std::size_t most_unfolded = 12;
inline constexpr std::size_t most_rows = 256;
inline constexpr std::size_t most_in_a_sentence = 3;

/// The first items in plain view, and the next folded. `arrange` lays out the markup of some items.
inline std::string long_list(std::size_t count, const std::function<std::string(std::size_t)>& item,
                             const std::function<std::string(const std::string&)>& arrange) {
  std::string first;
  std::string rest;
  const std::size_t shown = std::min(count, most_rows);
  for (std::size_t index = 0; index < shown; ++index) (index < most_unfolded ? first : rest) += item(index);
  if (rest.empty()) return arrange(first);
  const std::string cut = count > shown ? html::note(count_text(count - shown) + " others are in summary.json.") : "";
  return arrange(first) + html::folded(count_text(shown - most_unfolded) + " more", arrange(rest) + cut);
}

inline std::string as_cards(const std::string& items) { return html::cards(items); }

inline std::string figure(const std::string& title, const std::string& remark, const std::string& svg,
                          const std::string& classes = "") {
  return element("figure", element("figcaption", title + element("small", remark)) + svg, classes);
}

inline std::string answer_card(const std::string& label, const std::string& value, const std::string& remarks,
                               const std::string& classes) {
  return element("div", label + element("strong", value) + remarks, "card " + classes);
}

inline std::string rate_card(const std::string& label, const Rate& rate, const std::string& classes) {
  if (rate.worlds == 1) return answer_card(label, rate.count == 1 ? "yes" : "no", "", classes);
  return answer_card(label, percent_text(rate.estimate),
                     "95% interval " + percent_text(rate.estimate.interval) +
                         element("small", count_text(rate.count) + " of " + worlds_text(rate.worlds)),
                     classes);
}

inline std::string direction_text(const Effect& effect) {
  if (!effect.is_clear) return "no clear effect";
  return effect.direction == "mixed" ? "rising and falling" : std::string(effect.direction);
}

inline std::string verdict(const Effect& effect) {
  return direction_text(effect) + (effect.is_clear ? "; explains " + percent_text(effect.share, 2) : "");
}

inline std::string value_or_range(Interval range) {
  return range.low == range.high ? number_text(range.low) : range_text(range);
}

inline std::string page(const std::string& title, const std::string& body) {
  const std::string head = R"(<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
)" + element("title", html::escaped(title) + " - droves") +
                           element("style", report_style);
  return "<!DOCTYPE html>\n<html lang=\"en\">" + element("head", head) + '\n' +
         element("body", element("h1", html::name(title)) + body) + "</html>\n";
}

}  // namespace droves::analysis
