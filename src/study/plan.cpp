#include "study/plan.hpp"

#include <algorithm>

#include "backend/choose_device.hpp"
#include "backend/memory.hpp"
#include "backend/threads.hpp"
#include "base/messages.hpp"
#include "simulator/result_layout.hpp"

namespace droves::study {
namespace {

std::int64_t divide_up(std::int64_t amount, std::int64_t divisor) { return (amount - 1) / divisor + 1; }

std::int64_t largest_on_cpu(const Config& config, int threads) {
  // A step takes roughly the same time for each link, and a core makes some millions of those in a second.
  constexpr std::int64_t link_steps_per_thread = 8'000'000;
  std::int64_t links = 1;  // the world
  for (const scene::Tree& tree : config.scene().trees) links += std::ssize(tree.links);
  return threads * std::clamp<std::int64_t>(link_steps_per_thread / links / config.steps(), 16, 1024);
}

std::int64_t fitting(const Config& config, Options options, Device device) {
  // A task, a controller and other processes need memory too, which the simulator knows nothing of.
  constexpr std::size_t besides = 8192;
  options.worlds = 1;
  const std::size_t bytes_per_world = Simulator(config, options).bytes_per_world() + besides;
  return std::max<std::int64_t>(backend::available_bytes(device) / 3 / bytes_per_world, 1);
}

}  // namespace

WorldRange Shard::of(std::int64_t worlds) const {
  const std::int64_t longer = worlds % count;  // so many shards have one world more
  return {index * (worlds / count) + std::min(index, longer), worlds / count + (index < longer ? 1 : 0)};
}

std::string describe(const std::vector<WorldRange>& ranges) {
  std::vector<std::string> parts;
  parts.reserve(ranges.size());
  for (const WorldRange range : ranges) {
    parts.push_back(std::to_string(range.first) + (range.count > 1 ? " to " + std::to_string(range.end() - 1) : ""));
  }
  return (count_worlds(ranges) == 1 ? "world " : "worlds ") + join(parts);
}

std::int64_t count_worlds(const std::vector<WorldRange>& ranges) {
  std::int64_t worlds = 0;
  for (const WorldRange range : ranges) worlds += range.count;
  return worlds;
}

std::vector<WorldRange> missing_from(WorldRange whole, std::vector<WorldRange> done) {
  done.push_back({whole.end(), 0});
  std::ranges::sort(done, {}, &WorldRange::first);
  std::vector<WorldRange> missing;
  std::int64_t reached = whole.first;
  for (const WorldRange range : done) {
    const std::int64_t stop = std::min(range.first, whole.end());
    if (stop > reached) missing.push_back({reached, stop - reached});
    reached = std::max(reached, range.end());
  }
  return missing;
}

std::vector<WorldRange> cut(const std::vector<WorldRange>& ranges, std::int64_t size) {
  std::vector<WorldRange> pieces;
  for (const WorldRange range : ranges) {
    for (std::int64_t first = range.first; first < range.end(); first += size) {
      pieces.push_back({first, std::min(size, range.end() - first)});
    }
  }
  return pieces;
}

std::int64_t largest_chunk(const Config& config, const Options& options) {
  constexpr std::int64_t fills_a_gpu = 262'144;
  constexpr std::int64_t always_fits = 1024;
  const Device device = choose_device(options.device);
  std::int64_t wanted =
      device.kind == Device::Kind::cuda ? fills_a_gpu : largest_on_cpu(config, backend::thread_count(options.threads));
  // The recordings of a chunk are held several times over on their way to the disk and back.
  const scene::Record& record = config.scene().study.record;
  const double recording =
      recorded_numbers(config, {record.worlds.empty() ? 0 : record.worlds.front(), 1}) * sizeof(double);
  const double recordings =
      static_cast<double>(std::min(backend::available_bytes(device), backend::available_bytes({}))) / 16 /
      std::max(recording, 1.0);
  if (recordings < static_cast<double>(record.first_worlds + std::ssize(record.worlds)))
    wanted = std::clamp<std::int64_t>(std::llround(recordings), 1, wanted);
  if (std::min(wanted, config.worlds()) <= always_fits) return wanted;
  return std::min(wanted, fitting(config, options, device));
}

std::int64_t even_chunk(std::int64_t worlds, std::int64_t largest, int ranks) {
  if (worlds == 0) return 1;
  const std::int64_t share = divide_up(worlds, ranks);
  return divide_up(share, divide_up(share, largest));
}

double recorded_numbers(const Config& config, WorldRange worlds) {
  const scene::Record record = lay_out_record(config.scene(), /*everything=*/false);
  const std::int64_t count =
      std::clamp<std::int64_t>(record.first_worlds - worlds.first, 0, worlds.count) +
      std::ranges::count_if(record.worlds, [&](std::int64_t world) { return worlds.holds(world); });
  return static_cast<double>(count) * static_cast<double>(most_instants(config.scene(), record)) *
         static_cast<double>(record.signals.size() + 1);
}

void expect_room_for_rows(std::int64_t worlds, std::size_t columns, double recorded_numbers, const std::string& place) {
  // A quarter more of the recordings is for the bytes of the chunks that are being read, and the text that is being
  // written.
  const double needed =
      (static_cast<double>(worlds) * static_cast<double>(columns + 2) + 1.25 * recorded_numbers) * sizeof(double);
  const auto available = static_cast<double>(backend::available_bytes({}));
  if (needed <= available) return;
  refuse(place, "the results of " + std::to_string(worlds) + " worlds need " + backend::describe_bytes(needed) +
                    " of memory, but " + backend::describe_bytes(available) + " are available" +
                    (recorded_numbers > 0 ? "; record fewer worlds or signals, or raise record.every" : ""));
}

}  // namespace droves::study
