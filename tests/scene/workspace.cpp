#include "workspace.hpp"

#include <cstdlib>

namespace droves::test {

std::string inertial(const std::string& mass, const std::string& moment) {
  return "<inertial><mass value='" + mass + "'/><inertia ixx='" + moment + "' iyy='" + moment + "' izz='" + moment +
         "' ixy='0' ixz='0' iyz='0'/></inertial>";
}

std::string collision(const std::string& shape) { return "<collision><geometry>" + shape + "</geometry></collision>"; }

std::string link(const std::string& name, const std::string& body) {
  return "<link name='" + name + "'>" + body + "</link>";
}

std::string joint(const std::string& name, const std::string& parent, const std::string& child, const std::string& type,
                  const std::string& body) {
  return "<joint name='" + name + "' type='" + type + "'><parent link='" + parent + "'/><child link='" + child + "'/>" +
         body + "</joint>";
}

std::string robot(const Strings& pieces) {
  std::string text = "<robot name='bot'>\n";
  for (const std::string& piece : pieces) text += piece + "\n";
  return text + "</robot>\n";
}

std::string leg_robot() {
  const std::string ball = collision("<sphere radius='0.1'/>");
  return robot({link("trunk", inertial("4", "0.5") + ball), link("thigh"), link("shin"), link("foot", ball),
                joint("hip", "trunk", "thigh"),
                joint("knee", "thigh", "shin", "revolute", "<limit lower='0.5' upper='2' effort='10' velocity='5'/>"),
                joint("ankle", "shin", "foot", "fixed")});
}

std::string with_robot(const std::string& keys) { return "robots: [{urdf: robot.urdf, " + keys + "}]\n"; }

Variable::Variable(std::string name, const std::string& value) : name_(std::move(name)) {
  if (const char* before = std::getenv(name_.c_str())) before_ = before;
  setenv(name_.c_str(), value.c_str(), 1);
}

Variable::~Variable() {
  if (before_) {
    setenv(name_.c_str(), before_->c_str(), 1);
  } else {
    unsetenv(name_.c_str());
  }
}

Workspace::Workspace(const std::string& urdf) { folder_.write("robot.urdf", urdf); }

scene::Scene Workspace::load(const std::string& yaml, const Strings& overrides) {
  return Config::from_file(folder_.write("scene.yaml", yaml), overrides).scene();
}

std::string Workspace::error(const std::string& yaml, const Strings& overrides) {
  return without_folder(refusal([&] { load(yaml, overrides); }));
}

Strings Workspace::warnings(const std::string& yaml, const Strings& overrides) {
  Strings messages = load(yaml, overrides).warnings;
  for (std::string& message : messages) message = without_folder(message);
  return messages;
}

std::string Workspace::without_folder(std::string message) const {
  const std::string prefix = path().string() + "/";
  for (auto at = message.find(prefix); at != std::string::npos; at = message.find(prefix)) {
    message.erase(at, prefix.size());
  }
  return message;
}

}  // namespace droves::test
