#include "simulator/state_format_1.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/hash.hpp"

// Format 1 has, for each part, its words of 32 bits and its name; then a row for each world, with the raw bytes of all
// parts; and a hash of the header and the rows. The tables below say what those bytes were. They never change.
namespace droves {
namespace {

/// In f32, and in f64.
using ByPrecision = std::array<std::uint64_t, 2>;

struct OldField {
  const char* name;
  NumberType type;  ///< f32 stands for a real of either precision
  std::uint64_t width;
  ByPrecision offset;  ///< [bytes]
};

struct OldRecord {
  std::vector<std::string_view> parts;
  ByPrecision bytes;
  std::vector<OldField> fields;
};

const std::vector<OldRecord>& old_records() {
  using enum NumberType;
  constexpr NumberType real = f32;
  // clang-format off
  static const std::vector<OldRecord> records{
      {{"q", "v", "target", "velocity_target", "force", "applied_target", "applied_velocity_target", "applied_force",
        "command_history", "residual", "samples", "last_good", "sensor_memory", "readings", "parameter", "task_memory",
        "task_commands", "observations", "external_force"}, {4, 8},
       {{"", real, 1, {0, 0}}}},
      {{"status", "sensor_steps", "written", "episode_steps", "terrain_level"}, {4, 4},
       {{"", u32, 1, {0, 0}}}},
      {{"random_key"}, {16, 16},
       {{".seed", u64, 1, {0, 0}}, {".world", u32, 1, {8, 8}}, {".episode", u32, 1, {12, 12}}}},
      {{"counters"}, {16, 16},
       {{".action", u32, 1, {0, 0}}, {".action_age", i32, 1, {4, 4}}, {".warm_starts", i32, 1, {8, 8}},
        {".newest_command", i32, 1, {12, 12}}}},
      {{"warm_starts"}, {32, 48},
       {{".id", u64, 1, {0, 0}}, {".slip", real, 2, {8, 8}}, {".impulse", real, 3, {16, 24}}}},
      {{"environment"}, {16, 32},
       {{".gravity", real, 3, {0, 0}}, {".control_scale", real, 1, {12, 24}}}},
      {{"placements"}, {28, 56},
       {{".orientation", real, 4, {0, 0}}, {".position", real, 3, {16, 32}}}},
      {{"inertias"}, {48, 80},
       {{".mass", real, 1, {0, 0}}, {".com", real, 3, {4, 8}}, {".rotational", real, 6, {16, 32}}}},
      {{"joint_settings"}, {48, 96},
       {{".kp", real, 1, {0, 0}}, {".kd", real, 1, {4, 8}}, {".effort", real, 1, {8, 16}},
        {".velocity_limit", real, 1, {12, 24}}, {".lower", real, 1, {16, 32}}, {".upper", real, 1, {20, 40}},
        {".armature", real, 1, {24, 48}}, {".damping", real, 1, {28, 56}}, {".friction", real, 1, {32, 64}},
        {".droop", real, 1, {36, 72}}, {".delay", i32, 1, {40, 80}}, {".rest", real, 1, {44, 88}}}},
      {{"shape_bounds"}, {32, 64},
       {{".from", real, 3, {0, 0}}, {".radius", real, 1, {12, 24}}, {".to", real, 3, {16, 32}},
        {".body", i16, 1, {28, 56}}, {".tree", i16, 1, {30, 58}}}},
      {{"shapes"}, {80, 160},
       {{".pose.orientation", real, 4, {0, 0}}, {".pose.position", real, 3, {16, 32}}, {".radius", real, 1, {28, 56}},
        {".half_sizes", real, 3, {32, 64}}, {".kind", i16, 1, {44, 88}}, {".hull", i16, 1, {46, 90}},
        {".against_ground.friction", real, 1, {48, 96}}, {".against_ground.restitution", real, 1, {52, 104}},
        {".against_ground.torsional_friction", real, 1, {56, 112}},
        {".against_ground.rolling_friction", real, 1, {60, 120}},
        {".surface.friction", real, 1, {64, 128}}, {".surface.restitution", real, 1, {68, 136}},
        {".surface.torsional_friction", real, 1, {72, 144}}, {".surface.rolling_friction", real, 1, {76, 152}}}},
      {{"task_counters"}, {16, 16},
       {{".age", u32, 1, {0, 0}}, {".next_push", u32, 1, {4, 4}}, {".next_commands", u32, 2, {8, 8}}}},
  };
  // clang-format on
  return records;
}

}  // namespace

std::vector<StoredField> read_format_1(StateReader& reader, DataType precision, std::uint64_t worlds) {
  std::vector<std::pair<std::string_view, std::uint64_t>> parts;  // with their bytes
  std::uint64_t row_bytes = 0;
  for (std::uint64_t left = reader.number(StateReader::most_count); left > 0; --left) {
    const std::uint64_t bytes = 4 * reader.number(StateReader::most_count - row_bytes / 4);
    parts.emplace_back(reader.text(), bytes);
    row_bytes += bytes;
  }
  const std::string_view header = reader.taken();
  const std::string_view rows = reader.take(worlds, row_bytes);
  reader.finish(Hash().add(header).add(rows).value());

  const std::size_t column = precision == DataType::f32 ? 0 : 1;
  const NumberType real = precision == DataType::f32 ? NumberType::f32 : NumberType::f64;
  std::vector<StoredField> fields;
  std::map<std::string_view, std::uint64_t> seen;
  std::uint64_t first = 0;
  for (const auto& part : parts) {
    const auto record = std::ranges::find_if(
        old_records(), [&](const OldRecord& old) { return std::ranges::count(old.parts, part.first) > 0; });
    const auto [name, bytes] = part;
    reader.expect_intact(record != old_records().end() && bytes % record->bytes[column] == 0);
    const std::uint64_t index = seen[name]++;
    for (const OldField& old : record->fields) {
      const FieldShape shape{std::string(name) + old.name, index, old.type == NumberType::f32 ? real : old.type,
                             bytes / record->bytes[column], old.width};
      const bool has_numbers = worlds > 0 && bytes > 0;
      fields.push_back(
          {shape, has_numbers ? &rows[first + old.offset[column]] : nullptr, row_bytes, record->bytes[column]});
    }
    first += bytes;
  }
  return fields;
}

}  // namespace droves
