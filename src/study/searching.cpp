#include "study/searching.hpp"

#include <fstream>

#include "analysis/wording.hpp"
#include "base/messages.hpp"
#include "study/result_folder.hpp"

namespace droves::study {
namespace {

using Role = ResultColumn::Role;

constexpr const char* damaged = "is missing or damaged, so the worlds of the search cannot be made again";
constexpr std::uint64_t most_densities = 100;

/// The number of densities, each one's marginals, and each world's origin.
std::string lineage_bytes(const search::Result& result) {
  std::string bytes;
  const auto append = [&](const auto& values) {
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0]));
  };
  append(std::array<std::uint64_t, 1>{result.space.densities.size()});
  std::ranges::for_each(result.space.densities, append);
  append(result.origins);
  return bytes;
}

std::vector<std::string> conditions_without_margin(const scene::Study& study, const search::Result& result) {
  std::vector<std::string> names;
  for (int c = 0; c < study.task.settings.terminations; ++c) {
    bool has_one = false;
    for (std::size_t m = 0; m < study.margins.size(); ++m)
      has_one |= study.margins[m].condition == c && result.is_usable[m];
    if (!has_one) names.push_back(quote(study.task.termination_names[c]));
  }
  return names;
}

}  // namespace

search::Problem problem_of(const Config& config, int threads) {
  return {.seed = config.seed(),
          .dimensions = static_cast<int>(SteeredDimensions(config.scene()).names.size()),
          .margins = static_cast<int>(config.scene().study.margins.size()),
          .most_worlds = config.worlds(),
          .threads = threads};
}

SteeredWorlds steer(const search::Batch& batch, WorldRange worlds) {
  SteeredWorlds steered{batch.numbers(worlds.first, worlds.count), {}};
  for (const search::Origin& origin : batch.origins.subspan(worlds.first - batch.first, worlds.count))
    steered.keys.push_back(origin.key);
  return steered;
}

SteeredWorlds steer(const std::filesystem::path& folder, const Config& config, std::int64_t world) {
  const std::filesystem::path file = folder / file_name::lineage;
  std::ifstream stream(file, std::ios::binary);
  const auto read = [&](auto& value) {
    if (!stream.read(reinterpret_cast<char*>(&value), sizeof(value))) refuse(file.string(), damaged);
  };
  search::Space space{config.seed(), problem_of(config, 1).dimensions};
  std::uint64_t densities = 0;
  for (read(densities); space.densities.size() < densities;) {
    if (densities > most_densities) refuse(file.string(), damaged);
    std::ranges::for_each(space.densities.emplace_back(space.dimensions), read);
  }
  const auto origin_of = [&, first = stream.tellg()](std::uint32_t member) {
    search::Origin origin;
    stream.seekg(first + static_cast<std::streamoff>(member * sizeof(origin)));
    read(origin);
    if (!(origin.step > 0 && origin.step <= 1) || origin.density > densities) refuse(file.string(), damaged);
    return origin;
  };
  const auto index = static_cast<std::uint32_t>(world);
  SteeredWorlds steered{space.point_of(index, origin_of), {origin_of(index).key}};
  search::to_uniform(steered.numbers);
  return steered;
}

std::vector<double> scores_of(const Rows& rows, const std::vector<ResultColumn>& columns) {
  std::vector<const std::vector<double>*> scored;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    if (columns[c].role == Role::failed || columns[c].role == Role::margin) scored.push_back(&rows.columns[c]);
  }
  std::vector<double> scores;
  for (std::int64_t row = 0; row < rows.worlds(); ++row) {
    for (const std::vector<double>* column : scored) scores.push_back((*column)[row]);
  }
  return scores;
}

Searched conclude(search::Result result, const Config& config, const Manifest& manifest, Rows& rows) {
  const auto column = [&](std::string_view name) -> std::vector<double>& {
    return rows.columns[std::ranges::find(manifest.columns, name, &ResultColumn::name) - manifest.columns.begin()];
  };
  column(ResultColumn::level).assign(result.levels.begin(), result.levels.end());
  std::ranges::transform(result.weights, column(ResultColumn::weight).begin(), [&](double weight) {
    return manifest.precision == Precision::f32 ? double{static_cast<float>(weight)} : weight;
  });
  Searched searched{{}, lineage_bytes(result), {}};
  const std::int64_t plain = std::ranges::count(result.levels, 0);
  std::int64_t all_plain = 0;
  for (std::int64_t world = 0; world < rows.worlds(); ++world) all_plain += result.is_plain(world) ? 1 : 0;
  const std::string plain_worlds = "the " + analysis::count_text(all_plain) + " plain random worlds";
  const bool has_failures = std::ranges::count(column("failed"), 1) > 0;
  const std::vector<std::string> blind = conditions_without_margin(config.scene().study, result);
  if (!blind.empty()) {
    searched.warnings.push_back(
        "there is no usable margin for " + join(blind) +
        ", as the worlds do not differ in how near they come, so the rate of that is known only from " + plain_worlds +
        "; put the condition on a number that changes gradually");
  }
  if (result.probabilities.size() == 1) return searched;
  if (!has_failures) {
    searched.warnings.push_back("the search found no failure, though it came as near as " +
                                analysis::percent_text(result.probabilities.back(), 2) +
                                " of worlds do; the interval is that of " + plain_worlds);
  } else if (result.is_sudden) {
    searched.warnings.push_back(
        "the failures come suddenly, with few near misses, so there is no usable margin for all of them: the rate may "
        "be too low, and its upper bound is that of " +
        plain_worlds + ". A condition that is met earlier, such as a smaller tilt, may have one");
  }

  searched.figures = {std::move(result), plain, !blind.empty(), SteeredDimensions(config.scene()).names};
  return searched;
}

}  // namespace droves::study
