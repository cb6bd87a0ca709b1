#include "analysis/charts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/wording.hpp"

namespace droves::analysis {
namespace {

// The area within the axes, in a picture of 320 by 170.
constexpr double left = 54;
constexpr double right = 304;
constexpr double top = 10;
constexpr double bottom = 146;

struct Tick {
  double value;
  std::string label;
};

struct Axis {
  Interval range;
  bool is_logarithmic = false;
  std::vector<Tick> ticks{};

  /// From 0 to 1. What lies outside is held to the ends.
  [[nodiscard]] double share(double value) const {
    const double share = is_logarithmic ? std::log(value / range.low) / std::log(range.high / range.low)
                                        : (value - range.low) / (range.high - range.low);
    return std::isnan(share) ? 0.5 : std::clamp(share, 0.0, 1.0);
  }
};

/// Has at most `most` ticks, at multiples of 1, 2 or 5 times a power of ten.
Axis linear_axis(Interval range, int most, bool in_percent = false) {
  Axis axis{range};
  const int digits = digits_for(range);
  const auto add_tick = [&](double value) {
    axis.ticks.push_back({value, in_percent ? percent_text(value, digits) : number_text(value, digits)});
  };
  const double width = range.high - range.low;
  if (!std::isnormal(width) || width < 1e-13 * std::abs(range.low)) {
    add_tick(range.low);
    return axis;
  }
  if (digits > 5 || width < 1e-3) most = 3;  // the labels are long
  const double power = std::pow(10.0, std::floor(std::log10(width / most)));
  for (const double factor : {1, 2, 5, 10, 20}) {
    constexpr double slack = 1e-6;
    const double step = factor * power;
    const double first = std::ceil(range.low / step - slack);
    const auto count = static_cast<int>(std::floor(range.high / step + slack) - first) + 1;
    if (count > most) continue;
    if (count < 2) break;
    for (int index = 0; index < count; ++index) add_tick((first + index) * step);
    return axis;
  }
  add_tick(range.low);
  add_tick(range.high);
  return axis;
}

Axis logarithmic_axis(Interval range) {
  // Less than a decade may hold too few powers of ten, or three times those.
  if (range.high < 10 * range.low) {
    Axis narrow = linear_axis(range, 5);
    narrow.is_logarithmic = true;
    return narrow;
  }
  Axis axis{range, true};
  const auto first = static_cast<int>(std::ceil(std::log10(range.low)));
  const auto last = static_cast<int>(std::floor(std::log10(range.high)));
  for (int power = first; power <= last; power += (last - first) / 5 + 1) {
    const double value = std::pow(10.0, power);
    axis.ticks.push_back({value, number_text(value)});
    if (last - first < 2 && 3 * value <= range.high) axis.ticks.push_back({3 * value, number_text(3 * value)});
  }
  if (last - first < 2 && 0.3 * std::pow(10.0, first) >= range.low) {
    axis.ticks.push_back({0.3 * std::pow(10.0, first), number_text(0.3 * std::pow(10.0, first))});
  }
  return axis;
}

/// The points stand at 0, 1, 2 and so on, whatever their values.
Axis ordinal_axis(const std::vector<CurvePoint>& curve) {
  Axis axis{{-0.5, curve.size() - 0.5}};
  for (std::size_t index = 0; index < curve.size(); index += (curve.size() - 1) / 6 + 1) {
    axis.ticks.push_back({static_cast<double>(index), number_text(curve[index].centre)});
  }
  return axis;
}

/// That of the parameter, but for tails that reach far beyond the outer points.
Interval range_of(const std::vector<CurvePoint>& curve) {
  Interval range{curve.front().range.low, curve.back().range.high};
  if (curve.size() < 2) return range;
  return {std::fmax(range.low, 2 * curve.front().centre - curve[1].centre),
          std::fmin(range.high, 2 * curve.back().centre - curve[curve.size() - 2].centre)};
}

std::string pixel(double value) { return number_text(std::round(10 * value) / 10); }

class Chart {
 public:
  Chart(Axis across, Axis up) : across_(std::move(across)), up_(std::move(up)) {
    std::string grid;
    for (const Tick& tick : up_.ticks) {
      grid += "M" + pixel(left) + " " + y(tick.value) + "H" + pixel(right);
      body_ += R"(<text class="y" x=")" + pixel(left - 6) + "\" y=\"" + y(tick.value) + "\">" + tick.label + "</text>";
    }
    std::string axis = "M" + pixel(left) + " " + pixel(bottom) + "H" + pixel(right);
    for (const Tick& tick : across_.ticks) {
      axis += "M" + x(tick.value) + " " + pixel(bottom) + "v4";
      body_ += "<text x=\"" + x(tick.value) + "\" y=\"" + pixel(bottom + 17) + "\">" + tick.label + "</text>";
    }
    draw("grid", grid);
    draw("axis", axis);
  }

  [[nodiscard]] std::string x(double value) const { return pixel(std::lerp(left, right, across_.share(value))); }
  [[nodiscard]] std::string y(double value) const { return pixel(std::lerp(bottom, top, up_.share(value))); }

  void draw(const std::string& style, const std::string& path) {
    body_ += "<path class=\"" + style + "\" d=\"" + path + "\"/>";
  }

  [[nodiscard]] std::string svg(const std::string& description) const {
    return R"(<svg viewBox="0 0 320 170" role="img" aria-label=")" + description + "\">" + body_ + "</svg>";
  }

 private:
  Axis across_;
  Axis up_;
  std::string body_;
};

}  // namespace

std::string histogram_svg(const Histogram& histogram) {
  const std::vector<std::int64_t>& counts = histogram.counts;
  const auto total = static_cast<double>(std::accumulate(counts.begin(), counts.end(), histogram.outside));
  const double highest = *std::max_element(counts.begin(), counts.end()) / total;
  Chart chart(linear_axis(histogram.range, 6), linear_axis({0, highest}, 5, true));

  constexpr double least_height = 1.5;  // so that one world in a million shows
  const double pitch = (right - left) / counts.size();
  const double width = std::min(pitch - 1, 60.0);
  std::string bars;
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    if (counts[bin] == 0) continue;
    const double height = std::max((bottom - top) * counts[bin] / total / highest, least_height);
    bars += "M" + pixel(left + (bin + 0.5) * pitch - width / 2) + " " + pixel(bottom) + "v-" + pixel(height) + "h" +
            pixel(width) + "V" + pixel(bottom) + "z";
  }
  chart.draw("bars", bars);
  return chart.svg("Histogram from " + range_text(histogram.range));
}

ResponseScale scale_for(const std::vector<Effect>& effects, double mean, bool is_rate) {
  Interval range{is_rate ? 0 : mean, mean};
  for (const Effect& effect : effects) {
    for (const CurvePoint& point : effect.curve) {
      for (const double value : {point.response.value, point.response.interval.low, point.response.interval.high}) {
        range = {std::fmin(range.low, value), std::fmax(range.high, value)};
      }
    }
  }
  return {range, mean, is_rate};
}

std::string curve_svg(const std::vector<CurvePoint>& curve, const ResponseScale& scale, bool is_log_uniform) {
  const Interval range = range_of(curve);
  const auto is_one_value = [](const CurvePoint& point) { return point.range.low == point.range.high; };
  const bool is_ordinal = !std::isfinite(range.high - range.low) ||
                          (curve.size() <= 6 && std::all_of(curve.begin(), curve.end(), is_one_value));
  // A user's own values may be spread so too.
  const bool crowds_at_the_left = range.high >= 20 * range.low && curve[curve.size() / 2].centre < range.high / 4;
  const bool is_logarithmic = range.low > 0 && range.high > range.low && (is_log_uniform || crowds_at_the_left);
  Chart chart(is_ordinal       ? ordinal_axis(curve)
              : is_logarithmic ? logarithmic_axis(range)
                               : linear_axis(range, 6),
              linear_axis(scale.range, 6, scale.is_rate));

  std::string line;
  std::string errors;
  std::string dots;
  for (std::size_t index = 0; index < curve.size(); ++index) {
    const Estimate& response = curve[index].response;
    const std::string x = chart.x(is_ordinal ? static_cast<double>(index) : curve[index].centre) + " ";
    line += (index == 0 ? "M" : "L") + x + chart.y(response.value);
    dots += "M" + x + chart.y(response.value) + "h0";
    if (std::isnan(response.interval.low)) continue;
    errors += "M" + x + chart.y(response.interval.low) + "V" + chart.y(response.interval.high);
  }
  chart.draw("mean", "M" + pixel(left) + " " + chart.y(scale.mean) + "H" + pixel(right));
  chart.draw("line", line);
  chart.draw("errors", errors);
  chart.draw("dots", dots);
  return chart.svg("Curve over " + range_text(range));
}

}  // namespace droves::analysis
