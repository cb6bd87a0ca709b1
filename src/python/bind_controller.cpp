#include "python/bind_controller.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "base/messages.hpp"
#include "policy/controllers.hpp"
#include "policy/fit.hpp"
#include "policy/policy.hpp"
#include "python/bindings.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace droves::python {
namespace {

using SharedObject = std::shared_ptr<nb::object>;

/// A reference that can be copied and dropped without the GIL.
SharedObject share(nb::object object) {
  return {new nb::object(std::move(object)), [](nb::object* held) {
            const nb::gil_scoped_acquire gil;
            delete held;
          }};
}

/// Text from a file, which need not be UTF-8.
nb::object decoded(const std::string& text) {
  return nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

/// Hands each call to a `droves._controller.Adapter`.
class PythonController final : public Controller {
 public:
  PythonController(const ControllerSetting& setting, const nb::object& given) {
    const nb::gil_scoped_acquire gil;
    const nb::module_ module = nb::module_::import_("droves._controller");
    const auto& control = setting.control;
    const nb::object told = module.attr("ControllerSetting")(
        "observation_size"_a = setting.observation_size, "action_size"_a = setting.action_size,
        "most_worlds"_a = setting.most_worlds, "period"_a = setting.period,
        "device"_a = setting.device == Device{} ? "cpu" : "cuda:" + std::to_string(setting.device.index),
        "precision"_a = setting.type == DataType::f64 ? "f64" : "f32",
        "description"_a = nb::module_::import_("json").attr("loads")(decoded(setting.description)));
    adapter_ =
        share(module.attr("Adapter")(given, control.file, decoded(control.class_name), decoded(control.arguments), told,
                                     Array::zeros(setting.type, {1}, setting.device)));
  }

  void reset(std::int64_t first_world, std::int64_t worlds) override {
    const nb::gil_scoped_acquire gil;
    adapter_->attr("reset")(first_world, worlds);
  }

  void reset_some(const Array& mask) override {
    const nb::gil_scoped_acquire gil;
    adapter_->attr("reset_some")(mask.copy_to({}));
  }

  [[nodiscard]] Provenance provenance() const override {
    const nb::gil_scoped_acquire gil;
    return {nb::cast<std::vector<std::filesystem::path>>(adapter_->attr("files"))};
  }

  void act(const Array& observations, double time, const Array& actions) override {
    const nb::gil_scoped_acquire gil;
    adapter_->attr("act")(Array(observations), time, Array(actions));
  }

 private:
  SharedObject adapter_;
};

/// What the package refuses of a user's function is bad input, and no crash of that function.
template <class Call>
auto with_refusals(Call call) {
  try {
    return call();
  } catch (const nb::python_error& error) {
    if (!error.matches(nb::module_::import_("droves._core").attr("InputError"))) throw;
    throw InputError(nb::str(error.value()).c_str());
  }
}

/// Hands each call to a `droves._terms.StudyFunctions`.
class PythonFunctions final : public UserFunctions {
 public:
  explicit PythonFunctions(const Setting& setting) : simulator_(setting.simulator) {
    const nb::gil_scoped_acquire gil;
    const nb::dict arrays;
    arrays["commands"] = setting.commands;
    arrays["episode_steps"] = setting.episode_steps;
    arrays["terminated"] = setting.terminated;
    arrays["random"] = setting.random;
    adapter_ = share(with_refusals([&] {
      return nb::module_::import_("droves._terms")
          .attr("StudyFunctions")(setting.task.customs, arrays, setting.task.command_names,
                                  setting.task.settings.step_duration);
    }));
  }

  [[nodiscard]] std::vector<std::filesystem::path> files() const override {
    const nb::gil_scoped_acquire gil;
    return nb::cast<std::vector<std::filesystem::path>>(adapter_->attr("files"));
  }

  /// The simulator owns this object, so Python gets it only for the call.
  void call(std::size_t term, const Array& values, std::int64_t first_world) override {
    const nb::gil_scoped_acquire gil;
    with_refusals([&] {
      adapter_->attr("call")(term, Array(values), nb::cast(simulator_, nb::rv_policy::reference), first_world);
    });
  }

 private:
  Simulator* simulator_;
  SharedObject adapter_;
};

policy::Policy open_policy(const std::filesystem::path& file, const std::string& device, bool in_f64, int threads,
                           bool mixed_precision) {
  return {file, "", {device, in_f64 ? DataType::f64 : DataType::f32, threads, mixed_precision}};
}

std::vector<std::string> check_fit_to_task(const policy::Policy& policy, const std::filesystem::path& file,
                                           const std::string& description, int observation_size, int action_size,
                                           double period) {
  return policy::check_fit(policy, {.control = {.file = file},
                                    .device = {},
                                    .observation_size = observation_size,
                                    .action_size = action_size,
                                    .period = period,
                                    .description = description});
}

}  // namespace

ControllerFactory controller_factory(nb::object given) {
  const bool is_given = !given.is_none();
  return [is_given, held = share(std::move(given))](const ControllerSetting& setting) -> std::unique_ptr<Controller> {
    if (!is_given && !setting.is_in_python()) return policy::make_controller(setting);
    if (!is_given && setting.control.file.empty()) {
      refuse(setting.control.place, "control needs a `file`, or a controller that is given to `droves.run`");
    }
    return std::make_unique<PythonController>(setting, *held);
  };
}

std::unique_ptr<Controller> make_configured_controller(const ControllerSetting& setting) {
  const ControllerFactory factory = [] {
    const nb::gil_scoped_acquire gil;
    return controller_factory(nb::none());
  }();
  return factory(setting);
}

std::unique_ptr<UserFunctions> make_functions(const UserFunctions::Setting& setting) {
  return std::make_unique<PythonFunctions>(setting);
}

void bind_policy(nb::module_& module) {
  using policy::Policy;
  nb::class_<Policy>(module, "Policy")
      .def_static("open", &open_policy, "file"_a, "device"_a, "in_f64"_a, "threads"_a, "mixed_precision"_a, without_gil)
      .def_prop_ro("observation_size", &Policy::observation_size)
      .def_prop_ro("action_size", &Policy::action_size)
      .def_prop_ro("memory_size", &Policy::memory_size)
      .def("check_fit", &check_fit_to_task, "file"_a, "description"_a, "observation_size"_a, "action_size"_a,
           "period"_a)
      .def("forget", &Policy::forget, "memory"_a, "mask"_a, without_gil)
      .def("data_files", &Policy::data_files)
      .def("metadata",
           [](const Policy& policy) {
             nb::dict entries;
             for (const auto& [key, value] : policy.metadata()) entries[decoded(key)] = decoded(value);
             return entries;
           })
      .def("zeros",
           [](const Policy& policy, std::int64_t rows, std::int64_t columns) {
             return Array::zeros(policy.options().type, {rows, columns}, policy.device());
           })
      .def("act", &Policy::act, "observations"_a, "memory"_a, "first_world"_a, "actions"_a, without_gil);
}

}  // namespace droves::python
