#include "policy/policy.hpp"

#include <algorithm>

#include "backend/array_checks.hpp"
#include "backend/choose_device.hpp"
#include "base/messages.hpp"
#include "droves/error.hpp"
#include "policy/controllers.hpp"
#include "policy/fit.hpp"
#include "policy/library.hpp"
#include "policy/operators.hpp"

namespace droves::policy {
namespace {

Network network_of(const onnx::Model& model, const std::filesystem::path& file) {
  try {
    Network network = translate(model);
    if (std::ranges::any_of(network.constants, [](double number) { return std::isnan(number); })) {
      throw InputError("some of its weights are NaN");
    }
    return network;
  } catch (const InputError& error) {
    refuse(file.string(), error.what());
  }
}

std::unique_ptr<Evaluator> make_evaluator(const Network& network, Device device, const PolicyOptions& options) {
  if (device.kind == Device::Kind::cpu) return make_cpu_evaluator(network, options.type, options.threads);
#ifdef DROVES_WITH_CUDA
  return make_gpu_evaluator(network, options.type, device.index, options.mixed_precision);
#else
  throw InputError("this build of droves has no CUDA support");
#endif
}

class PolicyController final : public Controller {
 public:
  explicit PolicyController(const ControllerSetting& setting)
      : policy_(setting.control.file, setting.control.place,
                {describe_device(setting.device), setting.type, setting.threads, setting.control.mixed_precision}) {
    check_fit(policy_, setting);
  }

  void reset(std::int64_t first_world, std::int64_t /*worlds*/) override { first_world_ = first_world; }
  void act(const Array& observations, double /*time*/, const Array& actions) override {
    policy_.act(observations, first_world_, actions);
  }

 private:
  Policy policy_;
  std::int64_t first_world_ = 0;
};

}  // namespace

Policy::Policy(const std::filesystem::path& file, const std::string& place, const PolicyOptions& options)
    : options_(options), device_(choose_device(options.device)) {
  const onnx::Model model = onnx::read_model(file, place);
  const Network network = network_of(model, file);
  observation_size_ = network.observation_size();
  action_size_ = network.action_size;
  for (const onnx::Input& input : model.inputs) inputs_.push_back(input.name);
  metadata_ = model.metadata;
  evaluator_ = make_evaluator(network, device_, options);
  data_files_ = model.data_files;
}

void Policy::act(const Array& observations, std::int64_t first_world, const Array& actions) {
  const std::int64_t worlds = observations.shape().front();
  expect_array(observations, "observations", options_.type, {worlds, observation_size_}, device_);
  expect_array(actions, "actions", options_.type, {worlds, action_size_}, device_);
  if (first_world < 0) throw InputError("first_world is " + std::to_string(first_world) + ", expected 0 or more");
  const auto turn = turns_->take();
  evaluator_->run(observations, first_world, actions);
}

std::unique_ptr<Controller> make_controller(const ControllerSetting& setting) {
  const scene::Control& control = setting.control;
  if (control.type == scene::Control::Type::policy) return std::make_unique<PolicyController>(setting);
  if (control.type == scene::Control::Type::library) return load_library(setting);
  refuse(control.place, "a controller in Python needs the Python package; use `python -m droves`");
}

std::vector<std::filesystem::path> data_files(const scene::Control& control) {
  if (control.type != scene::Control::Type::policy) return {};
  return onnx::read_model(control.file, control.place).data_files;
}

}  // namespace droves::policy
