#pragma once

#include <string>
#include <vector>

#include "analysis/effects.hpp"
#include "analysis/statistics.hpp"

// Small SVG charts. They hold numbers only, and take their colours from the report's style sheet.
namespace droves::analysis {

/// It has counts.
std::string histogram_svg(const Histogram& histogram);

/// What the curves of one ranking share, so that a parameter without an effect looks flat.
struct ResponseScale {
  Interval range;
  double mean = 0;  ///< over all worlds
  bool is_rate = false;
};

ResponseScale scale_for(const std::vector<Effect>& effects, double mean, bool is_rate);

/// It has points.
std::string curve_svg(const std::vector<CurvePoint>& curve, const ResponseScale& scale, bool is_log_uniform = false);

}  // namespace droves::analysis
