#pragma once

#include <optional>
#include <string>
#include <vector>

#include "droves/config.hpp"
#include "scene/scene.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace droves::test {

using Strings = std::vector<std::string>;

// Pieces of URDF. A link or a joint is one line, so the n-th piece of a robot stands on line n + 1.
std::string inertial(const std::string& mass = "1", const std::string& moment = "0.01");
std::string collision(const std::string& shape);
std::string link(const std::string& name, const std::string& body = inertial());
std::string joint(const std::string& name, const std::string& parent, const std::string& child,
                  const std::string& type = "continuous", const std::string& body = "");
std::string robot(const Strings& pieces);

/// A robot "bot": trunk -hip- thigh -knee- shin -ankle, fixed- foot. The foot is a massless frame with a sphere.
std::string leg_robot();

/// A folder with `robot.urdf`, in which configs are loaded as `scene.yaml`. Messages come without the folder's name.
class Workspace {
 public:
  explicit Workspace(const std::string& urdf = leg_robot());

  [[nodiscard]] const std::filesystem::path& path() const { return folder_.path(); }
  std::filesystem::path write(const std::string& name, const std::string& content) {
    return folder_.write(name, content);
  }
  scene::Scene load(const std::string& yaml = "robots: [{urdf: robot.urdf}]", const Strings& overrides = {});
  std::string error(const std::string& yaml = "robots: [{urdf: robot.urdf}]", const Strings& overrides = {});
  Strings warnings(const std::string& yaml = "robots: [{urdf: robot.urdf}]", const Strings& overrides = {});

 private:
  [[nodiscard]] std::string without_folder(std::string message) const;
  Folder folder_;
};

/// Sets an environment variable while it lives.
class Variable {
 public:
  Variable(std::string name, const std::string& value);
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable();

 private:
  std::string name_;
  std::optional<std::string> before_;
};

/// A one-line config with the robot and more of its keys.
std::string with_robot(const std::string& keys);

}  // namespace droves::test

/// For messages whose advice at the end is free to improve.
#define CHECK_STARTS(text, start) CHECK(std::string(text).substr(0, std::string(start).size()) == (start))
