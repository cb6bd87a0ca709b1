#include "search/density.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace droves::search {
namespace {

constexpr double spread = 0.7;
constexpr double least_plain = 0.15;

double place(int k) { return 0.5 * k - 0.25 * (Marginal::places - 1); }

double ratio_of_part(int k, double z) { return std::exp((z * z - std::pow((z - place(k)) / spread, 2)) / 2) / spread; }

}  // namespace

Marginal Marginal::fitted(const WeightedPoints& sample, int dimension) {
  // The points in narrow bins, for speed.
  constexpr int bins = 160;
  constexpr double reach = 8;
  std::array<double, bins> masses{};
  for (std::size_t i = 0; i < sample.points.size(); ++i)
    masses.at(static_cast<std::size_t>(
        std::clamp((sample.points[i][dimension] / reach + 1) * bins / 2, 0.0, bins - 1.0))) += sample.weights[i];
  const auto centre = [&](int bin) { return ((bin + 0.5) * 2 / bins - 1) * reach; };
  const double total = std::accumulate(masses.begin(), masses.end(), 0.0);
  if (!(total > 0)) return {};

  // Expectation and maximisation, cut short, which keeps the mixture smooth.
  Marginal fit{.plain = 0};
  fit.shares.fill(1.0 / places);
  double evidence = 0;  // the log of the likelihood ratio against the standard normal distribution
  for (int round = 0; round < 12; ++round) {
    Marginal next{.plain = 0};
    evidence = 0;
    for (int bin = 0; bin < bins; ++bin) {
      if (masses.at(bin) == 0) continue;
      const double whole = fit.ratio(centre(bin));
      evidence += masses.at(bin) * std::log(whole);
      for (int k = 0; k < places; ++k)
        next.shares.at(k) += masses.at(bin) / total * fit.shares.at(k) * ratio_of_part(k, centre(bin)) / whole;
    }
    fit = next;
  }
  // Chance alone gives an evidence of about 1, and seldom 3.
  constexpr double by_chance = 3;
  if (evidence <= by_chance) return {};
  fit.plain = std::max(by_chance / evidence, least_plain);
  for (double& share : fit.shares) share *= 1 - fit.plain;
  return fit;
}

double Marginal::draw(double uniform, double normal) const {
  for (int k = 0; k < places && plain < 1; ++k) {
    uniform -= shares.at(k);
    if (uniform < 0) return place(k) + spread * normal;
  }
  return normal;
}

double Marginal::ratio(double z) const {
  double sum = plain;
  for (int k = 0; k < places && plain < 1; ++k) sum += shares.at(k) * ratio_of_part(k, z);
  return sum;
}

}  // namespace droves::search
