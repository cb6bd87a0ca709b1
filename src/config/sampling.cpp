#include <algorithm>

#include "base/csv.hpp"
#include "base/file.hpp"
#include "base/messages.hpp"
#include "config/sections.hpp"

namespace droves::scene {
namespace {

constexpr std::int64_t most_cases = 4'000'000'000;
/// Enough for an interval that is hardly wider than one from a known spread.
constexpr int sobol_replicates = 16;

void read_method(const Value& value, Sampling& sampling) {
  const bool is_bare = value.kind == Value::Kind::scalar;
  if (!is_bare) value.allow_keys({"method", "replicates"});
  const std::string& name = (is_bare ? value : required(value, "method"))
                                .as_choice({Sampling::method_names.begin(), Sampling::method_names.end()});
  if (name == "rare") sampling.method = Sampling::Method::rare;
  if (name == "latin_hypercube") sampling.method = Sampling::Method::latin_hypercube;
  if (name == "sobol") sampling = {Sampling::Method::sobol, sobol_replicates};
  if (const Value* replicates = value.find("replicates")) {
    if (name == "random" || name == "rare") replicates->fail("needs the method latin_hypercube or sobol");
    sampling.replicates = static_cast<int>(replicates->as_whole_number(1, 10'000));
  }
}

bool is_from_samples(const Draw& draw, const Scene& scene) {
  return scene.samples && std::ranges::count(scene.samples->columns, draw.values, &CsvColumn::numbers) > 0;
}

}  // namespace

CsvTable read_table_file(const Value& name, const Value* ignore, const std::filesystem::path& folder, bool with_gaps) {
  constexpr std::size_t most_mebibytes = 1024;
  Names ignored;
  if (ignore != nullptr) {
    for (const Value& pattern : one_or_many(*ignore)) ignored.push_back(pattern.as_text());
  }
  const std::filesystem::path file = folder / name.as_text();
  const std::string text = read_text_file(file, name.place, most_mebibytes);
  return read_csv_table(text, file.string(), ignored, with_gaps);
}

void read_sampling(const Value& config, const std::filesystem::path& folder, Scene& scene) {
  if (const Value* method = config.find("sampling")) read_method(*method, scene.sampling);
  const Value* samples = section(config, "samples");
  if (samples == nullptr) return;
  const bool is_bare = samples->kind == Value::Kind::scalar;
  if (!is_bare) samples->allow_keys({"file", "ignore"});
  scene.samples = std::make_shared<const CsvTable>(
      read_table_file(is_bare ? *samples : required(*samples, "file"), samples->find("ignore"), folder));
}

void arrange_cases(const Value& config, Scene& scene) {
  std::int64_t cases = scene.samples ? std::ssize(scene.samples->lines) : 1;
  bool any = false;
  for (auto draw = scene.draws.begin(); draw != scene.draws.end(); ++draw) {
    if (draw->distribution != Draw::Distribution::grid) continue;
    any = true;
    if (is_from_samples(*draw, scene)) continue;
    const auto first = std::ranges::find(scene.draws, draw->values, &Draw::values);
    draw->stride = first == draw ? cases : first->stride;
    if (first == draw) cases *= std::ssize(*draw->values);
    if (cases > most_cases)
      refuse(scene.file, "its grids have more than 4e9 combinations; use fewer values, or `choice`");
  }
  if (any && scene.sampling.method == Sampling::Method::rare)
    config.find("sampling")
        ->fail("`rare` needs random draws, and no `grid` or `samples`; use `choice` for a list of values");
  scene.sampling.has_fixed_cases = any;
  scene.sampling.cases = cases;
  if (config.find("worlds") == nullptr) scene.worlds = cases;
  if (scene.worlds % cases == 0) return;
  warn(scene.warnings, scene.worlds_origin,
       std::to_string(scene.worlds) + " worlds are no multiple of the " + std::to_string(cases) +
           " cases of the grids and samples, so " +
           (scene.worlds < cases ? "the last cases are left out" : "the first cases count more than the others"));
}

}  // namespace droves::scene
