#include "droves/state.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "backend/array_checks.hpp"
#include "base/file.hpp"
#include "base/hash.hpp"
#include "base/pending_file.hpp"
#include "simulator/state_fields.hpp"
#include "simulator/state_format_1.hpp"

// The file is described in docs/python.md, under "State files".
namespace droves {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "droves state\r\n\x1a\n";
constexpr std::uint64_t state_version = 2;

// In the order of NumberType.
constexpr std::array<std::string_view, 6> number_type_names{"f32", "f64", "i16", "i32", "u32", "u64"};

void append(std::string& bytes, std::uint64_t number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

void append(std::string& bytes, std::string_view text) {
  append(bytes, text.size());
  bytes += text;
}

/// The rest of a file of the present format, from its number of fields on.
std::vector<StoredField> read_fields(StateReader& reader, std::uint64_t worlds) {
  constexpr std::uint64_t most_width = 1 << 16;
  std::vector<StoredField> fields;
  for (std::uint64_t left = reader.number(StateReader::most_count); left > 0; --left) {
    StoredField& field = fields.emplace_back();
    field.name = reader.text();
    field.index = reader.number();
    const auto* const type = std::ranges::find(number_type_names, reader.text());
    reader.expect_intact(type != number_type_names.end());
    field.type = static_cast<NumberType>(type - number_type_names.begin());
    field.records = reader.number(StateReader::most_count);
    field.width = reader.number(most_width);
    field.record_stride = field.width * size_of(field.type);
    field.world_stride = field.records * field.record_stride;
    field.first = reader.take(worlds, field.world_stride).data();
  }
  reader.finish(Hash().add(reader.taken()).value());
  return fields;
}

}  // namespace

std::int64_t State::Layout::words() const {
  return std::accumulate(parts.begin(), parts.end(), std::int64_t{0},
                         [](std::int64_t sum, const Part& part) { return sum + part.words; });
}

State::State(Layout layout, Array rows) : layout_(std::move(layout)), rows_(std::move(rows)) {
  expect_array(rows_, "the rows", DataType::u32, {rows_.shape()[0], layout_.words()});
}

void State::write(const std::filesystem::path& file) const {
  PendingFile::expect_writable(file);
  write_whole_file(file, to_bytes());
}

std::string State::to_bytes() const {
  const std::vector<PackedField> fields = fields_of({layout_, rows_.device() == Device{} ? rows_ : rows_.copy_to({})});
  std::string bytes(magic);
  append(bytes, state_version);
  append(bytes, layout_.precision == DataType::f32 ? sizeof(float) : sizeof(double));
  append(bytes, layout_.names);
  append(bytes, worlds());
  append(bytes, fields.size());
  for (const PackedField& field : fields) {
    append(bytes, field.name);
    append(bytes, field.index);
    append(bytes, number_type_names.at(static_cast<std::size_t>(field.type)));
    append(bytes, field.records);
    append(bytes, field.width);
    bytes += field.bytes;
  }
  append(bytes, Hash().add(bytes).value());
  return bytes;
}

State State::read(const std::filesystem::path& file) {
  constexpr std::size_t most_mebibytes = 1 << 20;
  return from_bytes(read_file(file, {}, most_mebibytes), file.string());
}

State State::from_bytes(std::string_view bytes, const std::string& source) {
  StateReader reader(bytes, source);
  if (!bytes.starts_with(magic)) reader.refuse("is not a saved state of droves");
  reader.take(magic.size());
  const std::uint64_t version = reader.number();
  if (version < 1 || version > state_version) {
    reader.refuse("is a saved state of format " + std::to_string(version) +
                  ", but this droves reads only formats 1 to " + std::to_string(state_version));
  }
  Layout layout;
  layout.precision = reader.number() == sizeof(float) ? DataType::f32 : DataType::f64;
  layout.names = reader.number();
  const std::uint64_t worlds = reader.number(StateReader::most_count);
  const std::vector<StoredField> fields =
      version == 1 ? read_format_1(reader, layout.precision, worlds) : read_fields(reader, worlds);
  State state = state_from_fields(std::move(layout), static_cast<std::int64_t>(worlds), fields, reader);
  state.file_ = source;
  return state;
}

}  // namespace droves
