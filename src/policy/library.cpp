#include "policy/library.hpp"

#include <dlfcn.h>

#include <stdexcept>

#include "base/messages.hpp"
#include "base/numbers.hpp"
#include "droves/controller.h"
#include "droves/stream.hpp"

namespace droves::policy {
namespace {

std::shared_ptr<void> open_library(const scene::Control& control) {
  // A bare name would be looked for in the system's folders.
  void* library = dlopen(std::filesystem::absolute(control.file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) refuse(control.place, std::string("cannot load the library: ") + dlerror());
  return {library, dlclose};
}

DrovesController functions_in(void* library, const std::string& file) {
  auto* const entry = reinterpret_cast<decltype(droves_controller)*>(dlsym(library, "droves_controller"));
  const DrovesController* functions = entry == nullptr ? nullptr : entry();
  if (functions == nullptr) {
    refuse(file, "it offers no `droves_controller`; include <droves/controller.h> and define that function");
  }
  if (functions->version != DROVES_CONTROLLER_VERSION) {
    refuse(file, "its controller has version " + std::to_string(functions->version) + ", expected " +
                     std::to_string(DROVES_CONTROLLER_VERSION) + "; build it with this droves/controller.h");
  }
  return *functions;
}

class LibraryController final : public Controller {
 public:
  explicit LibraryController(const ControllerSetting& setting)
      : setting_(setting),
        c_setting_{setting.observation_size,
                   setting.action_size,
                   setting.most_worlds,
                   setting.period,
                   setting_.control.arguments.c_str(),
                   setting_.description.c_str(),
                   setting.device.kind == Device::Kind::cuda ? setting.device.index : -1,
                   setting.type == DataType::f64 ? 8 : 4},
        library_(open_library(setting.control)),
        functions_(functions_in(library_.get(), file())) {
    if (!acts_on_gpu() && functions_.act == nullptr) {
      refuse(file(), functions_.act_on_gpu == nullptr ? "its controller has no `act`"
                                                      : "its controller has only `act_on_gpu`; use a GPU");
    }
    if (functions_.create == nullptr) return;
    if (const char* message = functions_.create(&c_setting_, &self_)) refuse(file(), message);
  }

  ~LibraryController() override {
    if (functions_.destroy != nullptr) functions_.destroy(self_);
  }

  void reset(std::int64_t first_world, std::int64_t worlds) override {
    if (functions_.reset == nullptr) return;
    if (const char* message = functions_.reset(self_, first_world, worlds)) {
      throw std::runtime_error(file() + ": `reset` failed: " + message);
    }
  }

  void reset_some(const Array& mask) override {
    if (functions_.reset != nullptr) Controller::reset_some(mask);
  }

  void act(const Array& observations, double time, const Array& actions) override {
    const std::int64_t worlds = actions.shape().front();
    const char* message = nullptr;
    if (acts_on_gpu()) {
      message = functions_.act_on_gpu(self_, worlds, observations.data(), time, actions.data(),
                                      current_stream(setting_.device));
    } else {
      actions_.assign(actions.size(), 0);
      message = functions_.act(self_, worlds, observations.values().data(), time, actions_.data());
      actions.assign(actions_);
    }
    if (message != nullptr) {
      throw std::runtime_error(file() + ": `act` failed at " + short_text(time) + " s: " + message);
    }
  }

 private:
  [[nodiscard]] std::string file() const { return setting_.control.file.string(); }
  [[nodiscard]] bool acts_on_gpu() const { return c_setting_.gpu >= 0 && functions_.act_on_gpu != nullptr; }

  ControllerSetting setting_;
  DrovesControllerSetting c_setting_;
  std::shared_ptr<void> library_;
  DrovesController functions_;
  void* self_ = nullptr;
  std::vector<double> actions_;
};

}  // namespace

std::unique_ptr<Controller> load_library(const ControllerSetting& setting) {
  return std::make_unique<LibraryController>(setting);
}

}  // namespace droves::policy
