#include "policy/policy.hpp"

#include <algorithm>

#include "backend/array_checks.hpp"
#include "backend/choose_device.hpp"
#include "backend/cuda/runtime.hpp"
#include "base/messages.hpp"
#include "droves/error.hpp"
#include "policy/controllers.hpp"
#include "policy/fit.hpp"
#include "policy/library.hpp"
#include "policy/translate.hpp"

namespace droves::policy {
namespace {

Network network_of(const onnx::Model& model, const Roles& roles, const std::filesystem::path& file) {
  try {
    Network network = translate(model, roles);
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
    provenance_.warnings = check_fit(policy_, setting);
    if (setting.device != Device{}) provenance_.libraries = "cuBLAS " + backend::cuda::blas_version();
    memory_ = Array::zeros(setting.type, {setting.most_worlds, policy_.memory_size()}, setting.device);
    all_ = Array::zeros(DataType::u8, {setting.most_worlds}, setting.device);
    all_.assign(std::vector<double>(setting.most_worlds, 1));
  }

  [[nodiscard]] Provenance provenance() const override { return provenance_; }

  void reset(std::int64_t first_world, std::int64_t /*worlds*/) override {
    first_world_ = first_world;
    reset_some(all_);
  }
  void reset_some(const Array& mask) override { policy_.forget(memory_, mask); }
  void act(const Array& observations, double /*time*/, const Array& actions) override {
    policy_.act(observations, memory_.rows(0, actions.shape()[0]), first_world_, actions);
  }

 private:
  Policy policy_;
  Provenance provenance_;
  Array memory_, all_;
  std::int64_t first_world_ = 0;
};

}  // namespace

Policy::Policy(const std::filesystem::path& file, const std::string& place, const PolicyOptions& options)
    : options_(options), device_(choose_device(options.device)) {
  const onnx::Model model = onnx::read_model(file, place);
  const Roles roles = find_roles(model);
  const Network network = network_of(model, roles, file);
  observation_size_ = network.input_size() - network.memory_size;
  action_size_ = network.action_size;
  memory_size_ = network.memory_size;
  for (const onnx::Input* input : roles.observations) inputs_.push_back(input->name);
  metadata_ = model.metadata;
  evaluator_ = make_evaluator(network, device_, options);
  data_files_ = model.data_files;
}

void Policy::act(const Array& observations, const Array& memory, std::int64_t first_world, const Array& actions) {
  const std::int64_t worlds = observations.shape().front();
  expect_array(observations, "observations", options_.type, {worlds, observation_size_}, device_);
  expect_array(actions, "actions", options_.type, {worlds, action_size_}, device_);
  expect_array(memory, "the memory", options_.type, {worlds, memory_size_}, device_);
  if (first_world < 0) throw InputError("first_world is " + std::to_string(first_world) + ", expected 0 or more");
  const auto turn = turns_->take();
  evaluator_->run(observations, memory, first_world, actions);
}

void Policy::forget(const Array& memory, const Array& mask) {
  const std::int64_t worlds = mask.shape().front();
  expect_array(mask, "the mask", DataType::u8, {worlds});
  const Array placed = mask.device() == device_ ? mask : mask.copy_to(device_);
  expect_array(memory, "the memory", options_.type, {worlds, memory_size_}, device_);
  if (memory.size() > 0) evaluator_->forget(memory, static_cast<const std::uint8_t*>(placed.data()));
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
