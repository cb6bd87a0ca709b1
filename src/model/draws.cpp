#include "model/draws.hpp"

#include <boost/random/sobol.hpp>
#include <cmath>
#include <map>
#include <numeric>

#include "base/messages.hpp"
#include "kernels/episode/sampling.hpp"

namespace droves::model {
namespace {

using kernels::Law;
using Distribution = scene::Draw::Distribution;

constexpr std::uint64_t world_indices = std::uint64_t{1} << 32U;

/// Keeps a normal draw within its bounds by narrowing the probabilities that it is made from.
void truncate(kernels::Draw& draw) {
  if (draw.gain == 0) return;
  const auto standard = [&](double bound) { return (bound - draw.offset) / draw.gain; };
  // Probabilities near 1 are too coarse for a far tail, so that is taken from the other side.
  if (std::min(standard(draw.lowest), standard(draw.highest)) > 0) draw.gain = -draw.gain;
  draw.low = kernels::normal_probability(std::min(standard(draw.lowest), standard(draw.highest)));
  draw.high = kernels::normal_probability(std::max(standard(draw.lowest), standard(draw.highest)));
}

kernels::Draw flatten(const scene::Draw& draw) {
  using scene::Field;
  const bool places = draw.quantity.is_pose() || draw.quantity.field == Field::joint_position;
  const bool can_differ = draw.at_reset && draw.distribution != Distribution::grid;
  kernels::Draw flat{.offset = draw.base(),
                     .gain = draw.factor(),
                     .lowest = draw.lowest,
                     .highest = draw.highest,
                     .stream = draw.stream,
                     .is_whole = draw.is_index(),
                     .at_reset = draw.at_reset,
                     .places = places && can_differ ? draw.quantity.tree : kernels::none};
  switch (draw.distribution) {
    case Distribution::uniform:
      flat.offset = draw.outcome(draw.first);
      flat.gain *= draw.second - draw.first;
      break;
    case Distribution::log_uniform:
      flat.law = Law::exponential;
      flat.low = std::log(draw.first);
      flat.high = std::log(draw.second);
      break;
    case Distribution::normal:
      flat.law = Law::normal;
      flat.offset = draw.outcome(draw.first);
      flat.gain *= draw.second;
      truncate(flat);
      break;
    case Distribution::choice:
    case Distribution::grid:
      flat.law = draw.distribution == Distribution::grid ? Law::grid : Law::choice;
      flat.values = static_cast<std::uint32_t>(draw.values->size());
      flat.stride = static_cast<std::uint32_t>(draw.stride);
      break;
  }
  return flat;
}

/// Joe and Kuo's direction numbers. Boost gives the points in Gray-code order, where number 2^(k+1) - 1 is direction k.
std::vector<std::uint32_t> sobol_directions(std::size_t dimensions, const std::string& file) {
  constexpr std::size_t most = boost::random::default_sobol_table::max_dimension;
  if (dimensions > most) {
    refuse(file, "draws " + std::to_string(dimensions) + " numbers, and `sampling: sobol` serves at most " +
                     std::to_string(most) + "; use latin_hypercube");
  }
  std::vector<std::uint32_t> directions(dimensions * kernels::sobol_bits);
  if (dimensions == 0) return directions;
  boost::random::sobol sequence(dimensions);
  for (unsigned bit = 0; bit < kernels::sobol_bits; ++bit) {
    sequence.seed((std::uint64_t{2} << bit) - 2);  // it leaves out the point 0
    for (std::size_t d = 0; d < dimensions; ++d) directions[d * kernels::sobol_bits + bit] = sequence() >> 32U;
  }
  return directions;
}

/// Each fixed case gets designs of its own. It would otherwise take every so many points of one, and those of a Sobol
/// sequence all lie in one corner.
kernels::Design design_of(const scene::Scene& scene) {
  const scene::Sampling& sampling = scene.sampling;
  const auto groups = static_cast<std::uint64_t>(std::lcm(sampling.cases, std::int64_t{sampling.replicates}));
  const kernels::DesignKind kind = sampling.method == scene::Sampling::Method::sobol ? kernels::DesignKind::sobol
                                   : sampling.method == scene::Sampling::Method::latin_hypercube
                                       ? kernels::DesignKind::latin_hypercube
                                       : kernels::DesignKind::random;
  return {kind, std::min(static_cast<std::uint64_t>(scene.worlds), world_indices), groups};
}

}  // namespace

FlatDraws flatten_draws(const scene::Scene& scene) {
  FlatDraws flat{.list = {}, .design = design_of(scene), .directions = {}, .values = {}, .blends = {}};
  std::map<std::uint32_t, int> dimensions;
  std::map<const std::vector<double>*, int> tables;
  for (const scene::Draw& draw : scene.draws) {
    kernels::Draw& added = flat.list.emplace_back(flatten(draw));
    if (added.law != Law::grid) {
      added.dimension = dimensions.emplace(draw.stream, static_cast<int>(dimensions.size())).first->second;
    }
    added.first_blend = static_cast<int>(flat.blends.size());
    added.blends = static_cast<int>(draw.blends.size());
    flat.blends.insert(flat.blends.end(), draw.blends.begin(), draw.blends.end());
    if (!draw.values) continue;
    const auto [table, is_new] = tables.emplace(draw.values.get(), static_cast<int>(flat.values.size()));
    if (is_new) flat.values.insert(flat.values.end(), draw.values->begin(), draw.values->end());
    added.first_value = table->second;
  }
  if (flat.design.kind == kernels::DesignKind::sobol) flat.directions = sobol_directions(dimensions.size(), scene.file);

  int writables = 0;
  for (const scene::Parameter& parameter : scene.parameters) {
    for (const auto& column : parameter.columns) flat.list[column.draw].writable = writables++;
  }
  return flat;
}

}  // namespace droves::model
