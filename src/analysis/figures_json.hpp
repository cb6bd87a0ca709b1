#pragma once

#include "analysis/statistics.hpp"
#include "base/json.hpp"

namespace droves::analysis {

inline Json interval_json(Interval interval) { return Json::array({interval.low, interval.high}); }

inline Json rate_json(const Rate& rate) {
  return {{"count", rate.count},
          {"of", rate.worlds},
          {"rate", rate.estimate.value},
          {"interval", interval_json(rate.estimate.interval)},
          {"method", rate.estimate.method}};
}

inline Json effects_json(const Study& study, const std::vector<Effect>& effects) {
  Json json = Json::array();
  for (const Effect& effect : effects) {
    json.push_back({{"parameter", study.columns[effect.parameter].name},
                    {"effect", effect.share},
                    {"noise", effect.noise},
                    {"significant", effect.is_clear},
                    {"direction", effect.direction}});
    if (!std::isnan(effect.chance)) json.back()["p_value"] = effect.chance;
  }
  return json;
}

}  // namespace droves::analysis
