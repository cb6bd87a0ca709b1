#include "config/recording.hpp"

#include <cmath>
#include <set>

#include "base/file.hpp"
#include "base/messages.hpp"
#include "config/headers.hpp"
#include "config/parts.hpp"
#include "config/sections.hpp"

namespace droves::scene {
namespace {

using Column = Fit::Column;

const Names& joint_roles() {
  static const Names roles{"target", "velocity_target", "force", "position", "velocity", "torque"};
  return roles;
}

/// The 7 parts of a pose and then the 6 of a twist, in two spellings.
const std::array<Names, 2>& body_parts() {
  static const std::array<Names, 2> parts{
      Names{"position.x", "position.y", "position.z", "orientation.x", "orientation.y", "orientation.z",
            "orientation.w", "velocity.x", "velocity.y", "velocity.z", "angular_velocity.x", "angular_velocity.y",
            "angular_velocity.z"},
      Names{"x", "y", "z", "qx", "qy", "qz", "qw", "vx", "vy", "vz", "wx", "wy", "wz"}};
  return parts;
}

constexpr int pose_size = 7, twist_size = 6;

Names free_bodies(const Scene& scene) {
  Names names;
  for (const Tree& tree : scene.trees) {
    if (tree.floating) names.push_back(tree.name);
  }
  return names;
}

/// The name of a scene's only free body may be left out.
std::optional<Column> of_body(const std::string& lowered, const Names& bodies) {
  for (int body = 0; body < std::ssize(bodies); ++body) {
    for (const Names& parts : body_parts()) {
      const auto part =
          static_cast<int>(std::ranges::find_if(parts,
                                                [&](const std::string& name) {
                                                  return lowered == lower_case(bodies[body]) + "." + name ||
                                                         (bodies.size() == 1 && lowered == name);
                                                }) -
                           parts.begin());
      if (part < pose_size) return Column{{}, "pose", body, part};
      if (part < pose_size + twist_size) return Column{{}, "twist", body, part - pose_size};
    }
  }
  return std::nullopt;
}

Column match(const std::string& name, const std::string& place, const Scene& scene) {
  const std::string lowered = lower_case(name);
  if (lowered == "time") return {{}, "time"};
  if (contains({"trial", "toss", "episode", "run", "world"}, lowered)) return {{}, "trial"};
  if (std::optional<Column> column = of_body(lowered, free_bodies(scene))) return *column;
  const std::size_t dot = name.rfind('.');
  if (dot == std::string::npos || !contains(joint_roles(), lowered.substr(dot + 1))) {
    refuse(place, "the column " + quote(name) + " matches nothing; expected time, trial, a joint's name with ." +
                      join(joint_roles(), "or") +
                      ", or a free body's with a part such as .position.x. Give it such a name "
                      "under `fit.columns`, or list it under `fit.ignore`");
  }
  const Value joint{.kind = Value::Kind::scalar,
                    .place = place,
                    .path = "the column " + quote(name),
                    .text = HeaderSpelling(scene, place).of_name(name.substr(0, dot))};
  return {{}, lowered.substr(dot + 1), pick_one(joint, parts_of(scene, &Tree::joints), "moving joint")};
}

/// Of the rows, or null.
const std::vector<double>* numbers_of(const Fit::Recording& recording, const std::string& role, int subject = 0,
                                      int part = 0) {
  const auto found = std::ranges::find_if(recording.columns, [&](const Column& column) {
    return column.role == role && column.subject == subject && column.part == part;
  });
  return found == recording.columns.end() ? nullptr : found->numbers.get();
}

void check_times(const Fit::Recording& recording, const CsvTable& table) {
  const std::vector<double>* times = numbers_of(recording, "time");
  const std::vector<double>* trials = numbers_of(recording, "trial");
  if (times == nullptr) refuse(table.header, "has no column `time`, in seconds; name it under `fit.columns`");
  for (std::size_t row = 0; row < times->size(); ++row) {
    if (std::isnan((*times)[row])) refuse(table.place_of(row), "has no time");
    if (trials != nullptr && std::isnan((*trials)[row])) refuse(table.place_of(row), "has no trial");
    const bool goes_on = row > 0 && (trials == nullptr || (*trials)[row] == (*trials)[row - 1]);
    if (!goes_on || (*times)[row] >= (*times)[row - 1]) continue;
    refuse(table.place_of(row), "time runs backwards, from " + exact_text((*times)[row - 1]) + " to " +
                                    exact_text((*times)[row]) +
                                    "; sort the rows, or number separate trials in a column `trial`");
  }
}

/// A vector needs all its parts, and a quaternion a length of 1.
void check_body(const Fit::Recording& recording, const CsvTable& table, int body, const std::string& name) {
  for (const auto& [role, first, count] :
       {std::tuple("pose", 0, 3), {"pose", 3, 4}, {"twist", 0, 3}, {"twist", 3, 3}}) {
    std::vector<const std::vector<double>*> parts(count);
    for (int part = 0; part < count; ++part) parts[part] = numbers_of(recording, role, body, first + part);
    const auto missing = std::ranges::find(parts, nullptr);
    if (std::ranges::count(parts, nullptr) == count) continue;
    if (missing != parts.end()) {
      const std::size_t part = (role == std::string("twist") ? pose_size : 0) + first + (missing - parts.begin());
      refuse(table.header,
             "has no column for " + name + "." + body_parts()[0][part] + ", but has the other parts of that");
    }
    for (std::size_t row = 0; count == 4 && row < table.lines.size(); ++row) {
      double square = 0;
      for (const std::vector<double>* part : parts) square += (*part)[row] * (*part)[row];
      if (std::abs(square - 1) > 0.1)
        refuse(table.place_of(row), "the quaternion of " + quote(name) + " has length " +
                                        short_text(std::sqrt(square)) +
                                        ", expected 1; leave the fields empty where the body was not tracked");
    }
  }
}

Fit::Recording recording_of(const CsvTable& table, const Value& fit, const Scene& scene) {
  Fit::Recording recording{table.file, {}};
  for (const auto& [written, numbers] : table.columns) {
    std::string name = written;
    if (const Value* columns = fit.find("columns")) {
      for (const Value& entry : columns->as_map())
        name = lower_case(entry.key) == lower_case(written) ? entry.as_text() : name;
    }
    Column column = match(name, table.header, scene);
    if (numbers_of(recording, column.role, column.subject, column.part) != nullptr)
      refuse(table.header, "the column " + quote(written) +
                               " stands for the same as an earlier one; list one of them under `fit.ignore`");
    column.name = name;
    column.numbers = numbers;
    recording.columns.push_back(std::move(column));
  }
  check_times(recording, table);
  const Names bodies = free_bodies(scene);
  for (int body = 0; body < std::ssize(bodies); ++body) check_body(recording, table, body, bodies[body]);
  return recording;
}

}  // namespace

std::vector<Fit::Recording> read_recordings(const Value& fit, const Scene& scene) {
  std::vector<Fit::Recording> recordings;
  const Value& given = required(fit, "recording");
  std::set<std::filesystem::path> read;  // patterns may overlap
  Names headers;
  for (Value name : one_or_many(given)) {
    const std::vector<std::filesystem::path> files = matching_files(scene.folder, name.as_text());
    if (files.empty()) name.fail("matches no file");
    for (const std::filesystem::path& file : files) {
      name.text = file.string();
      const CsvTable table = read_table_file(name, fit.find("ignore"), {}, /*with_gaps=*/true);
      if (!read.insert(std::filesystem::canonical(file)).second) continue;
      for (const auto& [header, numbers] : table.columns) headers.push_back(lower_case(header));
      recordings.push_back(recording_of(table, fit, scene));
    }
  }
  if (recordings.empty()) given.fail("is empty, expected a CSV file");
  if (const Value* columns = fit.find("columns")) {
    for (const Value& entry : columns->as_map()) {
      if (!contains(headers, lower_case(entry.key))) entry.fail("names no column that is read from any recording");
    }
  }
  return recordings;
}

}  // namespace droves::scene
