#include "formats/urdf/urdfdom.hpp"

#include <console_bridge/console.h>
#include <urdf_parser/urdf_parser.h>

#include <mutex>
#include <thread>

#include "base/messages.hpp"

namespace droves::scene {
namespace {

using tinyxml2::XMLElement;

/// Collects what this thread logs while it lives. The handler is shared by the whole process, hence the lock.
class LogCapture final : public console_bridge::OutputHandler {
 public:
  LogCapture() {
    console_bridge::useOutputHandler(this);
    console_bridge::setLogLevel(console_bridge::CONSOLE_BRIDGE_LOG_WARN);
  }
  LogCapture(const LogCapture&) = delete;
  LogCapture& operator=(const LogCapture&) = delete;
  ~LogCapture() override {
    console_bridge::setLogLevel(level_);
    // Twice, because console_bridge also remembers the handler before the current one.
    console_bridge::useOutputHandler(handler_);
    console_bridge::useOutputHandler(handler_);
  }

  void log(const std::string& text, console_bridge::LogLevel level, const char* file, int line) override {
    if (std::this_thread::get_id() == thread_) {
      messages_.push_back(text);
    } else if (handler_ != nullptr) {
      handler_->log(text, level, file, line);
    }
  }

  [[nodiscard]] const std::vector<std::string>& messages() const { return messages_; }

 private:
  static inline std::mutex mutex;
  std::scoped_lock<std::mutex> lock_{mutex};
  console_bridge::OutputHandler* handler_ = console_bridge::getOutputHandler();
  console_bridge::LogLevel level_ = console_bridge::getLogLevel();
  std::thread::id thread_ = std::this_thread::get_id();
  std::vector<std::string> messages_;
};

void default_to_zero(XMLElement& element, const char* attribute) {
  if (element.Attribute(attribute) == nullptr) element.SetAttribute(attribute, "0");
}

/// Rewrites the harmless things that urdfdom would refuse.
void adapt(XMLElement& element) {
  const std::string name = element.Name();
  if (name == "robot") {
    element.SetAttribute("name", "robot");
    element.DeleteAttribute("version");
  } else if (name == "origin") {
    element.DeleteAttribute("quat_xyzw");
  } else if (name == "capsule") {
    element.SetName("cylinder");
  } else if (name == "dynamics") {
    default_to_zero(element, "damping");
  } else if (name == "limit") {
    default_to_zero(element, "effort");
    default_to_zero(element, "velocity");
  }
  for (XMLElement* child = element.FirstChildElement(); child != nullptr; child = child->NextSiblingElement()) {
    adapt(*child);
  }
}

std::string adapted_text(const XMLElement& robot) {
  tinyxml2::XMLDocument copy;
  copy.InsertEndChild(robot.DeepClone(&copy));
  adapt(*copy.RootElement());
  tinyxml2::XMLPrinter printer;
  copy.Print(&printer);
  return printer.CStr();
}

}  // namespace

std::shared_ptr<const urdf::ModelInterface> read_with_urdfdom(const XMLElement& robot, const std::string& file) {
  const std::string text = adapted_text(robot);
  LogCapture capture;
  std::shared_ptr<const urdf::ModelInterface> model = urdf::parseURDF(text);
  if (!model || !capture.messages().empty()) refuse(file, "urdfdom cannot read it: " + join(capture.messages()));
  return model;
}

}  // namespace droves::scene
