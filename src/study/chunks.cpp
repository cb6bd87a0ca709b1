#include "study/chunks.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>
#include <span>

#include "base/file.hpp"
#include "base/hash.hpp"
#include "base/in_order.hpp"
#include "base/pending_file.hpp"

// A file is named FIRST+COUNT.chunk. It holds the seconds, each column, the hashes, the status, the unsettled steps
// (not in format 1), the number of trajectories, the world, length and values of each, and then the checksum. Values
// have the study's precision.
namespace droves::study {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view folder_name = "chunks";
constexpr std::size_t most_chunk_mebibytes = std::size_t{1} << 24U;

std::string name_of(WorldRange chunk) {
  return std::to_string(chunk.first) + '+' + std::to_string(chunk.count) + ".chunk";
}

std::optional<WorldRange> worlds_in(std::string_view name) {
  constexpr std::int64_t far_too_many = std::int64_t{1} << 60U;
  WorldRange chunk;
  const char* const plus = std::from_chars(name.begin(), name.end(), chunk.first).ptr;
  if (plus != name.end()) std::from_chars(plus + 1, name.end(), chunk.count);
  if (chunk.first < 0 || chunk.count < 1 || std::max(chunk.first, chunk.count) > far_too_many) return std::nullopt;
  return name == name_of(chunk) ? std::optional(chunk) : std::nullopt;
}

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  if (!fs::is_directory(folder, error)) return names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  return names;
}

std::size_t size_of(Precision precision) { return precision == Precision::f32 ? sizeof(float) : sizeof(double); }

template <class Stored, class Number>
void append_as(std::string& bytes, std::span<const Number> numbers) {
  std::size_t at = bytes.size();
  bytes.resize(at + numbers.size() * sizeof(Stored));
  for (const Number number : numbers) {
    const auto stored = static_cast<Stored>(number);
    std::memcpy(bytes.data() + std::exchange(at, at + sizeof(stored)), &stored, sizeof(stored));
  }
}

template <class Number>
void append(std::string& bytes, Number number) {
  append_as<Number, Number>(bytes, {&number, 1});
}

void append_values(std::string& bytes, std::span<const double> values, Precision precision) {
  precision == Precision::f32 ? append_as<float>(bytes, values) : append_as<double>(bytes, values);
}

class Reader {
 public:
  Reader(const fs::path& file, std::string_view bytes, Precision precision)
      : file_(file), bytes_(bytes), precision_(precision) {}

  /// Passes `count` numbers, and copies those from `first` on until `numbers` is full.
  template <class Stored, class Number>
  void take_as(std::size_t count, std::size_t first, std::span<Number> numbers) {
    expect(count, sizeof(Stored));
    const char* from = bytes_.data() + first * sizeof(Stored);
    for (Number& number : numbers) {
      Stored stored{};
      std::memcpy(&stored, std::exchange(from, from + sizeof(stored)), sizeof(stored));
      number = stored;
    }
    bytes_.remove_prefix(count * sizeof(Stored));
  }

  template <class Number>
  Number take() {
    Number number{};
    take_as<Number, Number>(1, 0, {&number, 1});
    return number;
  }

  void take_values(std::size_t count, std::size_t first, std::span<double> values) {
    precision_ == Precision::f32 ? take_as<float>(count, first, values) : take_as<double>(count, first, values);
  }

  /// A count, and then so many values.
  std::vector<double> take_list() {
    const auto count = take<std::uint64_t>();
    expect(count, size_of(precision_));
    std::vector<double> values(count);
    take_values(count, 0, values);
    return values;
  }

 private:
  void expect(std::size_t count, std::size_t size) const {
    if (count > bytes_.size() / size) throw InputError(file_ + ": is shorter than its study needs");
  }

  std::string file_;
  std::string_view bytes_;
  Precision precision_;
};

}  // namespace

ChunkStore::ChunkStore(const fs::path& result_folder, const Manifest& manifest)
    : folder_(result_folder / folder_name),
      run_(Hash().add(manifest_text(manifest)).value()),
      precision_(manifest.precision),
      trajectory_width_(manifest.trajectory_names.size()) {}

std::vector<WorldRange> ChunkStore::list(const fs::path& result_folder) {
  std::vector<WorldRange> chunks;
  for (const std::string& name : names_in(result_folder / folder_name)) {
    if (const auto chunk = worlds_in(name)) chunks.push_back(*chunk);
  }
  std::ranges::sort(chunks, {}, &WorldRange::first);
  return chunks;
}

void ChunkStore::remove(const fs::path& result_folder, WorldRange worlds, bool and_folder) {
  const fs::path folder = result_folder / folder_name;
  for (const std::string& name : names_in(folder)) {
    const std::string whole = name.substr(0, name.find('.')) + ".chunk";
    const auto chunk = worlds_in(PendingFile::is_pending(name, whole) ? whole : name);
    if (chunk && chunk->overlaps(worlds)) fs::remove(folder / name);
  }
  std::error_code not_empty;
  if (and_folder && fs::is_directory(fs::symlink_status(folder, not_empty))) fs::remove(folder, not_empty);
}

fs::path ChunkStore::file(WorldRange chunk) const { return folder_ / name_of(chunk); }

void ChunkStore::write(const Rows& rows, double seconds) const {
  const WorldRange chunk{rows.first_world, rows.worlds()};
  std::string bytes;
  bytes.reserve((rows.columns.size() * size_of(precision_) + 16) * chunk.count + 64);
  append(bytes, seconds);
  for (const std::vector<double>& column : rows.columns) append_values(bytes, column, precision_);
  append_as<std::uint64_t>(bytes, std::span(rows.hashes));
  append_as<std::uint32_t>(bytes, std::span(rows.status));
  append_as<std::uint32_t>(bytes, std::span(rows.unsettled_steps));
  append<std::uint64_t>(bytes, rows.trajectories.size());
  for (const Trajectory& trajectory : rows.trajectories) {
    append(bytes, trajectory.world);
    append<std::uint64_t>(bytes, trajectory.values.size());
    append_values(bytes, trajectory.values, precision_);
  }
  append(bytes, checksum(chunk, bytes));

  std::error_code reported_on_writing;
  fs::create_directory(folder_, reported_on_writing);
  write_whole_file(file(chunk), bytes);
}

std::uint64_t ChunkStore::checksum(WorldRange chunk, std::string_view bytes) const {
  return Hash().add(std::to_string(run_)).add(name_of(chunk)).add(bytes).value();
}

bool ChunkStore::is_intact(WorldRange chunk, std::string_view bytes) const {
  if (bytes.size() < sizeof(std::uint64_t)) return false;
  const std::size_t length = bytes.size() - sizeof(std::uint64_t);
  return Reader(file(chunk), bytes.substr(length), precision_).take<std::uint64_t>() ==
         checksum(chunk, bytes.substr(0, length));
}

bool ChunkStore::is_intact(WorldRange chunk) const {
  return is_intact(chunk, read_file(file(chunk), {}, most_chunk_mebibytes));
}

ChunkStore::Rest ChunkStore::read(WorldRange chunk, WorldRange part, Rows& rows) const {
  const std::string bytes = read_file(file(chunk), {}, most_chunk_mebibytes);
  if (!is_intact(chunk, bytes)) {
    throw InputError(file(chunk).string() +
                     ": is damaged, or run.json has been changed; --resume simulates its worlds again");
  }
  const auto place = [&](auto& all) { return std::span(all).subspan(part.first - rows.first_world, part.count); };
  const std::size_t first = part.first - chunk.first;

  Reader reader(file(chunk), bytes, precision_);
  Rest rest{reader.take<double>() * static_cast<double>(part.count) / static_cast<double>(chunk.count), {}};
  for (std::vector<double>& column : rows.columns) reader.take_values(chunk.count, first, place(column));
  reader.take_as<std::uint64_t>(chunk.count, first, place(rows.hashes));
  reader.take_as<std::uint32_t>(chunk.count, first, place(rows.status));
  if (!rows.unsettled_steps.empty()) reader.take_as<std::uint32_t>(chunk.count, first, place(rows.unsettled_steps));
  for (auto left = reader.take<std::uint64_t>(); left > 0; --left) {
    Trajectory trajectory{reader.take<std::int64_t>(), reader.take_list()};
    if (trajectory_width_ == 0 || trajectory.values.size() % trajectory_width_ != 0) {
      throw InputError(file(chunk).string() + ": has a trajectory that does not fit the columns in run.json");
    }
    if (part.holds(trajectory.world)) rest.trajectories.push_back(std::move(trajectory));
  }
  return rest;
}

Gathered gather(const Manifest& manifest, WorldRange whole, std::vector<StoredChunk> chunks, int threads,
                const std::function<void()>& poll) {
  Gathered gathered;
  Rows& rows = gathered.rows;
  rows.first_world = whole.first;
  rows.hashes.resize(whole.count);
  rows.status.resize(whole.count);
  if (manifest.counts_unsettled_steps()) rows.unsettled_steps.resize(whole.count);
  // Touching so much new memory takes as long as filling it.
  in_order(
      manifest.columns.size(), threads, [&](std::size_t /*index*/) { return std::vector<double>(whole.count); },
      [&](std::vector<double> column) { rows.columns.push_back(std::move(column)); });

  // Each world comes from the first chunk that has it.
  std::ranges::sort(chunks, {}, [](const StoredChunk& chunk) { return chunk.worlds.first; });
  std::vector<std::pair<StoredChunk, WorldRange>> parts;
  std::int64_t reached = whole.first;
  for (const StoredChunk& chunk : chunks) {
    const std::int64_t end = std::min(chunk.worlds.end(), whole.end());
    if (end <= reached || chunk.worlds.first > reached) continue;
    parts.emplace_back(chunk, WorldRange{reached, end - reached});
    reached = end;
  }
  if (reached != whole.end()) throw std::logic_error("no chunk has world " + std::to_string(reached));

  const auto read = [&](std::size_t index) {
    const auto& [chunk, part] = parts[index];
    return chunk.store->read(chunk.worlds, part, rows);
  };
  in_order(parts.size(), threads, read, [&](ChunkStore::Rest rest) {
    gathered.simulation_seconds += rest.seconds;
    std::ranges::move(rest.trajectories, std::back_inserter(rows.trajectories));
    poll();
  });
  return gathered;
}

}  // namespace droves::study
