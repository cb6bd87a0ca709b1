#include "formats/motion/clip.hpp"

#include <algorithm>
#include <numeric>
#include <regex>
#include <span>

#include "base/csv.hpp"
#include "base/file.hpp"
#include "base/messages.hpp"
#include "formats/helper.hpp"

namespace droves::scene {
namespace {

constexpr std::size_t most_clip_mebibytes = 1024;
constexpr std::size_t root_columns = 7;

/// Without what exporters put around a joint's name.
std::string bare(const std::string& name) {
  static const std::regex dressed(R"(^(?:dof_|q_|joint_)?(.+?)(?:_joint)?(?:\.position|_pos|_dof)?$)");
  return std::regex_replace(lower_case(name), dressed, "$1", std::regex_constants::format_first_only);
}

bool names_joint_column(const std::string& column, const std::string& joint) { return bare(column) == bare(joint); }

/// As in q0, q1 and so on; or they have no names.
bool are_only_numbered(Names names) {
  for (std::string& name : names) std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
  return std::ranges::adjacent_find(names, std::not_equal_to()) == names.end();
}

/// The place of each joint among a file's names.
std::vector<std::size_t> places_of_joints(const Names& names, const Names& joints, const std::string& file) {
  std::vector<std::size_t> places;
  for (const std::string& joint : joints) {
    auto found = std::ranges::find(names, joint);
    if (found == names.end()) found = std::ranges::find(names, bare(joint), bare);
    if (found == names.end())
      refuse(file, "has no joint " + quote(joint) + "; its nearest name is " + quote(nearest_name(joint, names)));
    places.push_back(found - names.begin());
  }
  return places;
}

void expect_columns(std::size_t count, const ClipColumns& wanted, const std::string& file) {
  const std::size_t expected = wanted.joints.size() + (wanted.has_root ? root_columns : 0);
  if (count == expected) return;
  refuse(file, "has " + std::to_string(count) + " columns, expected " + std::to_string(expected) + ": " +
                   (wanted.has_root ? "the root's position, its quaternion, and " : "") + "the robot's " +
                   std::to_string(wanted.joints.size()) + " joints" +
                   (wanted.has_root ? "" : ", as its base is fixed"));
}

/// A header that names joints says where each is. The other columns are then the root's.
std::vector<std::size_t> order_of_columns(const Names& names, const ClipColumns& wanted, const std::string& file) {
  std::vector<std::size_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t c) { return contains({"time", "t", "frame"}, lower_case(names[c])); });
  const Names last(names.end() - std::min(std::ssize(names), std::ssize(wanted.joints)), names.end());
  if (std::ranges::find_first_of(names, wanted.joints, names_joint_column) != names.end() ||
      (!wanted.order_is_given && !are_only_numbered(last))) {
    const std::vector<std::size_t> joints = places_of_joints(names, wanted.joints, file);
    std::erase_if(order, [&](std::size_t c) { return std::ranges::count(joints, c) > 0; });
    order.insert(order.end(), joints.begin(), joints.end());
  }
  expect_columns(order.size(), wanted, file);
  const auto axis_of = [&](std::size_t c) { return names[c].empty() ? ' ' : lower_case(names[c]).back(); };
  const std::span position = std::span(order).first(wanted.has_root ? 3 : 0);
  if (std::ranges::is_permutation(position, std::string_view("xyz"), {}, axis_of))
    std::ranges::sort(position, {}, axis_of);
  return order;
}

ClipFile read_csv_clip(const std::filesystem::path& file, const ClipColumns& wanted, const std::string& place) {
  const CsvTable table = read_csv_rows(read_text_file(file, place, most_clip_mebibytes), file.string());
  const Names names = names_of(table.columns);
  const std::vector<std::size_t> order = order_of_columns(names, wanted, table.file);
  ClipFile clip{file, std::vector<std::vector<double>>(table.lines.size()), table.lines};
  for (std::size_t row = 0; row < clip.rows.size(); ++row) {
    for (const std::size_t c : order) clip.rows[row].push_back((*table.columns[c].numbers)[row]);
  }
  clip.has_w_first = wanted.has_root && lower_case(names[order[3]]).ends_with('w');
  if (const auto time = std::ranges::find(names, "time", lower_case); time != names.end()) {
    const std::vector<double>& times = *table.columns[time - names.begin()].numbers;
    clip.timed_span = times.back() - times.front();
  }
  return clip;
}

ClipFile from_npz(const std::filesystem::path& file, const nlohmann::json& arrays, const ClipColumns& wanted) {
  ClipFile clip{file};
  if (arrays.contains("fps")) clip.fps = arrays.at("fps").get<double>();
  clip.has_w_first = arrays.at("has_w_first");
  const Names names = arrays.at("names");
  if (names.empty() && !wanted.order_is_given)
    refuse(file.string(),
           "has no `joint_names`, and simulators differ in their order; list it as the motion's `joints`");
  const nlohmann::json& joints = arrays.at("joints");
  std::vector<std::size_t> order(joints.front().size());
  std::iota(order.begin(), order.end(), 0);
  if (!names.empty()) order = places_of_joints(names, wanted.joints, file.string());
  expect_columns(order.size() + (wanted.has_root ? root_columns : 0), wanted, file.string());
  for (std::size_t frame = 0; frame < joints.size(); ++frame) {
    std::vector<double>& row = clip.rows.emplace_back();
    if (wanted.has_root) row = arrays.at("root").at(frame).get<std::vector<double>>();
    for (const std::size_t j : order) row.push_back(joints[frame][j]);
  }
  return clip;
}

bool is_npz(const std::filesystem::path& file) { return lower_case(file.extension().string()) == ".npz"; }

}  // namespace

std::string ClipFile::place_of(std::size_t row) const {
  return lines.empty() ? file.string() + ": frame " + std::to_string(row) : place_in(file.string(), lines[row]);
}

std::vector<ClipFile> read_clips(const std::vector<std::filesystem::path>& files, const ClipColumns& columns,
                                 const std::string& place) {
  Names archives;
  for (const std::filesystem::path& file : files) {
    if (contains({".pkl", ".npy", ".pt", ".bvh", ".fbx"}, lower_case(file.extension().string())))
      refuse(file.string(), "is in a format that droves does not read; save the clip as CSV or NPZ");
    if (!is_npz(file)) continue;
    read_file(file, place, most_clip_mebibytes);  // so that it counts as an input
    archives.push_back(file.string());
  }
  nlohmann::json answer;
  if (!archives.empty()) {
    answer = Helper{"motion_arrays", "reading NPZ", "; or save the clips as CSV"}.ask(
        {{"files", archives}, {"root", columns.has_root ? columns.root : ""}}, place);
  }
  std::vector<ClipFile> clips;
  clips.reserve(files.size());
  for (const std::filesystem::path& file : files) {
    clips.push_back(is_npz(file) ? from_npz(file, answer.at(file.string()), columns)
                                 : read_csv_clip(file, columns, place));
  }
  return clips;
}

}  // namespace droves::scene
