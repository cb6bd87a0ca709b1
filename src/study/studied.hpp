#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/json.hpp"
#include "droves/config.hpp"

namespace droves::study {

/// What a reader of the results must know of how they came about, as headings and texts.
using Studied = std::vector<std::pair<std::string, std::string>>;

Studied describe_in_words(const Config& config, const std::string& given_controller,
                          const std::vector<std::string>& overrides);

Json studied_json(const Studied& studied);

}  // namespace droves::study
