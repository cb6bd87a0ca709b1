#pragma once

#include <string>
#include <utility>
#include <vector>

#include "analysis/statistics.hpp"

// All that reads or writes JSON.
namespace droves::analysis {

/// The text of `summary.json`.
std::string summary_json(const Study& study, const Statistics& statistics);

/// A study's facts, for people.
struct Facts {
  std::vector<std::pair<std::string, std::string>> entries;  ///< nested keys are joined by dots
  std::vector<std::pair<std::string, std::string>> studied;
  std::vector<std::string> warnings;
};

Facts read_facts(const std::string& json);

/// With U+FFFD in the place of bytes that are not UTF-8.
std::string valid_utf8(const std::string& bytes);

}  // namespace droves::analysis
