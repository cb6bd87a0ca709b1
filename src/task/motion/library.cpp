// From files of reference motion to frames at the rate of a task's actions.

#include <cmath>
#include <numbers>

#include "base/file.hpp"
#include "base/messages.hpp"
#include "formats/motion/clip.hpp"
#include "robot/kinematics.hpp"
#include "task/motion/motion.hpp"

namespace droves::scene {
namespace {

/// A robot's configuration.
struct Posture {
  Eigen::Vector3d position;
  Eigen::Quaterniond rotation;
  Eigen::VectorXd joints;
};

/// A negative share, or one above 1, goes on beyond them.
Posture between(const Posture& a, const Posture& b, double share) {
  const Eigen::AngleAxisd turn(b.rotation * a.rotation.conjugate());
  return {a.position + share * (b.position - a.position),
          Eigen::AngleAxisd(share * turn.angle(), turn.axis()) * a.rotation, a.joints + share * (b.joints - a.joints)};
}

Eigen::Quaterniond rotation_in(const std::vector<double>& row, bool has_w_first) {
  return has_w_first ? Eigen::Quaterniond(row[3], row[4], row[5], row[6])
                     : Eigen::Quaterniond(row[6], row[3], row[4], row[5]);
}

class ClipLoader {
 public:
  ClipLoader(const Value& entry, const TaskReader& reader)
      : entry_(entry), reader_(reader), robot_(reader.scene.trees[reader.task.tree]), joints_(reader.joints(entry)) {
    for (const int joint : joints_) {
      if (reader.tree_of_joint(joint) != reader.task.tree)
        entry.fail("has the joint " + quote(reader.joint_name(joint)) + ", which is not of the task's robot");
      columns_.joints.push_back(reader.joint(joint).name);
    }
    columns_.has_root = robot_.floating;
    columns_.root = robot_.links.front().name;
    columns_.order_is_given = entry.find("joints") != nullptr;
  }

  void load(MotionLibrary& library) const {
    const Value& patterns = required(entry_, "files");
    std::vector<std::filesystem::path> files;
    for (const Value& pattern : one_or_many(patterns)) {
      const auto found = matching_files(reader_.scene.folder, pattern.as_text());
      if (found.empty()) pattern.fail("matches no file: " + (reader_.scene.folder / pattern.text).string());
      files.insert(files.end(), found.begin(), found.end());
    }
    if (files.empty()) patterns.fail("is empty, expected files such as clips/*.csv");
    for (const ClipFile& clip : read_clips(files, columns_, patterns.place)) {
      const std::vector<Posture> postures = resampled(clip);
      const std::size_t frame_size = reader_.task.settings.motion.frame_size;
      library.names.push_back(clip.file.stem().string());
      library.clips.push_back(
          {static_cast<int>(library.frames.size() / frame_size), static_cast<int>(postures.size())});
      if (library.frames.size() + postures.size() * frame_size > most_numbers)
        patterns.fail("has too many frames; track fewer `links`, or take fewer clips");
      for (std::size_t i = 0; i < postures.size(); ++i) add_frame(postures, i, library.frames);
    }
  }

 private:
  static constexpr std::size_t most_numbers = std::numeric_limits<int>::max();

  /// The mean angle between the root's up and the one that the config gives it.
  [[nodiscard]] double mean_tilt(const ClipFile& clip, bool has_w_first) const {
    const Eigen::Vector3d up = robot_.orientation.conjugate() * Eigen::Vector3d::UnitZ();
    double sum = 0;
    for (const std::vector<double>& row : clip.rows)
      sum += std::acos(std::clamp((rotation_in(row, has_w_first).normalized() * up).z(), -1.0, 1.0));
    return sum / static_cast<double>(clip.rows.size());
  }

  [[nodiscard]] bool has_w_first(const ClipFile& clip) const {
    for (std::size_t row = 0; row < clip.rows.size(); ++row) {
      const double length = rotation_in(clip.rows[row], false).norm();
      if (std::abs(length - 1) < 0.02) continue;
      refuse(clip.place_of(row), "the root's quaternion, in columns 4 to 7, has length " + short_text(length) +
                                     ", expected 1; the columns are the position, the quaternion, and then the joints");
    }
    if (const Value* order = entry_.find("quaternion")) return order->as_choice({"xyzw", "wxyz"}) == "wxyz";
    const double tilt = mean_tilt(clip, clip.has_w_first);
    const double other_tilt = mean_tilt(clip, !clip.has_w_first);
    if (other_tilt > 0.7 || tilt < 2 * other_tilt + 0.15) return clip.has_w_first;
    const std::string assumed = clip.has_w_first ? "wxyz" : "xyzw";
    const std::string other = clip.has_w_first ? "xyzw" : "wxyz";
    refuse(clip.file.string(), "its quaternions seem to be in the order " + other + ": as " + assumed +
                                   ", they tilt the robot by " + short_text(tilt) + " rad on average, and else by " +
                                   short_text(other_tilt) + "; give the motion `quaternion: " + other + "`, or `" +
                                   assumed + "` if that is meant");
  }

  /// Retargeted motion passes a limit a little, or for a moment.
  void check_limits(const ClipFile& clip) const {
    const std::size_t first = clip.rows.front().size() - joints_.size();
    for (std::size_t j = 0; j < joints_.size(); ++j) {
      const Joint& joint = reader_.joint(joints_[j]);
      const auto excess = [&](const std::vector<double>& row) {
        return std::max(joint.lower - row[first + j], row[first + j] - joint.upper);
      };
      const auto far = std::ranges::count_if(clip.rows, [&](const auto& row) { return excess(row) > 0.3; });
      if (5 * far <= std::ssize(clip.rows)) continue;
      const auto worst = std::ranges::max_element(clip.rows, {}, excess);
      refuse(clip.place_of(worst - clip.rows.begin()),
             quote(joint.name) + " is " + short_text((*worst)[first + j]) + ", far beyond its limits of " +
                 short_text(joint.lower) + " to " + short_text(joint.upper) +
                 "; angles are in radians, and the motion's `joints` can give another order of columns");
    }
  }

  void check_height(const ClipFile& clip) const {
    double size = 0.1;
    for (const Eigen::Isometry3d& X_RL : link_poses(robot_, Eigen::Isometry3d::Identity(), starting_positions(robot_)))
      size = std::max(size, X_RL.translation().norm());
    const auto height = [](const std::vector<double>& row) { return row[2]; };
    const auto [lowest, highest] = std::ranges::minmax_element(clip.rows, {}, height);
    if (!reader_.scene.ground || reader_.scene.terrain) return;
    if (height(*lowest) > 20 * size)
      refuse(clip.file.string(),
             "its root is never lower than " + short_text(height(*lowest)) + " m; give positions in metres");
    if (height(*highest) < size / 20)
      refuse(clip.file.string(),
             "its root is never higher than " + short_text(height(*highest)) + " m; z must point up from the ground");
  }

  void check_times(const ClipFile& clip, double fps) const {
    const auto gaps = static_cast<double>(clip.rows.size() - 1);
    const double span = clip.timed_span.value_or(gaps);
    // It may also count the frames, or milliseconds.
    if (span == gaps || std::abs(span * fps / gaps - 1) < 0.05 || std::abs(span * fps / gaps - 1000) < 50) return;
    refuse(clip.file.string(), "its column `time` has " + short_text(gaps / span) + " rows a second, but `fps` is " +
                                   short_text(fps) +
                                   "; correct that, or remove the column to play it at another speed");
  }

  /// The joints that a file leaves out stay where they start.
  [[nodiscard]] Posture posture_in(const std::vector<double>& row, bool w_first) const {
    std::vector<double> joints = starting_positions(robot_);
    for (std::size_t j = 0; j < joints_.size(); ++j)
      joints[joints_[j] - reader_.task.settings.motion.first_joint] = row[row.size() - joints_.size() + j];
    follow_leaders(robot_, joints);
    const Eigen::Map<const Eigen::VectorXd> all(joints.data(), std::ssize(joints));
    if (!robot_.floating) return {robot_.position, robot_.orientation, all};
    return {{row[0], row[1], row[2]}, rotation_in(row, w_first).normalized(), all};
  }

  [[nodiscard]] std::vector<Posture> resampled(const ClipFile& clip) const {
    const double fps = clip.fps ? *clip.fps : required(entry_, "fps").as_number(range::positive);
    const double rows_apart = fps * reader_.task.settings.step_duration;
    const double frames = std::floor(static_cast<double>(clip.rows.size() - 1) / rows_apart + 1e-9) + 1;
    if (frames < 2) refuse(clip.file.string(), "is shorter than one action");
    if (frames * reader_.task.settings.motion.frame_size > most_numbers)
      refuse(clip.file.string(), "would have " + short_text(frames) + " frames; is `fps` right?");
    const bool w_first = robot_.floating && has_w_first(clip);
    check_limits(clip);
    if (robot_.floating) check_height(clip);
    check_times(clip, fps);
    std::vector<Posture> postures;
    for (int i = 0; i < static_cast<int>(frames); ++i) {
      const std::size_t row = std::min(static_cast<std::size_t>(i * rows_apart), clip.rows.size() - 2);
      postures.push_back(between(posture_in(clip.rows[row], w_first), posture_in(clip.rows[row + 1], w_first),
                                 i * rows_apart - static_cast<double>(row)));
    }
    return postures;
  }

  [[nodiscard]] std::vector<Eigen::Isometry3d> poses_of(const Posture& posture) const {
    return link_poses(robot_, Eigen::Translation3d(posture.position) * posture.rotation,
                      {posture.joints.data(), robot_.joints.size()});
  }

  /// The root's and the joints' velocities are differences of the neighbouring frames, and the links' follow from
  /// those.
  void add_frame(const std::vector<Posture>& postures, std::size_t i, std::vector<double>& numbers) const {
    constexpr double moment = 1e-5;  // [s]
    const std::size_t before = std::max<std::size_t>(i, 1) - 1;
    const std::size_t after = std::min(i + 1, postures.size() - 1);
    const double time = static_cast<double>(after - before) * reader_.task.settings.step_duration;
    const Posture& now = postures[i];
    const Posture change{postures[after].position - postures[before].position,
                         postures[after].rotation * postures[before].rotation.conjugate(),
                         postures[after].joints - postures[before].joints};
    const Posture later{now.position + change.position, change.rotation * now.rotation, now.joints + change.joints};
    const std::array poses{poses_of(between(now, later, -moment / time)), poses_of(now),
                           poses_of(between(now, later, moment / time))};

    const auto add = [&](const Eigen::VectorXd& values) {
      numbers.insert(numbers.end(), values.begin(), values.end());
    };
    const auto add_link = [&](std::size_t link) {
      const Eigen::AngleAxisd turn(poses[2][link].linear() * poses[0][link].linear().transpose());
      add(poses[1][link].translation());
      add(Eigen::Quaterniond(poses[1][link].linear()).coeffs());
      add((poses[2][link].translation() - poses[0][link].translation()) / (2 * moment));
      add(turn.axis() * turn.angle() / (2 * moment));
    };
    add_link(0);
    add(now.joints);
    add(change.joints / time);
    for (const int link : reader_.task.tracked_links) add_link(&reader_.link(link) - robot_.links.data());
  }

  const Value& entry_;
  const TaskReader& reader_;
  const Tree& robot_;
  std::vector<int> joints_;
  ClipColumns columns_;
};

}  // namespace

std::shared_ptr<const MotionLibrary> load_motion(const Value& entry, const TaskReader& reader) {
  std::string source = short_text(reader.task.settings.step_duration);
  for (const char* key : {"files", "fps", "joints", "quaternion"}) {
    const Value* given = entry.find(key);
    for (const Value& item : given != nullptr ? one_or_many(*given) : std::span<const Value>())
      source.append("\n").append(key).append(item.as_text());
  }
  for (const int link : reader.task.tracked_links) source.append("\n").append(std::to_string(link));
  if (reader.scene.motion && reader.scene.motion->source == source) return reader.scene.motion;
  auto library = std::make_shared<MotionLibrary>();
  library->source = source;
  ClipLoader(entry, reader).load(*library);
  return library;
}

}  // namespace droves::scene
