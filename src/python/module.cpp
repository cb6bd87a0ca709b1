#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <cstring>
#include <exception>

#include "base/python.hpp"
#include "droves/simulator.hpp"
#include "python/bindings.hpp"

namespace nb = nanobind;

namespace droves::python {
namespace {

/// A message may quote a file that is not UTF-8, which must not turn the refusal into a decoding error.
void translate_input_error(const std::exception_ptr& thrown, void* python_type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    const auto length = static_cast<Py_ssize_t>(std::strlen(error.what()));
    const nb::object message = nb::steal(PyUnicode_DecodeUTF8(error.what(), length, "replace"));
    PyErr_SetObject(static_cast<PyObject*>(python_type), message.ptr());
  }
}

void bind_input_error(nb::module_& module) {
  // This reference is never given up, since the translator keeps the pointer.
  PyObject* const type = PyErr_NewExceptionWithDoc(
      "droves.InputError", "A config, a robot or an argument cannot be used.", PyExc_ValueError, nullptr);
  if (type == nullptr) throw nb::python_error();
  module.attr("InputError") = nb::handle(type);
  nb::register_exception_translator(translate_input_error, type);
}

}  // namespace
}  // namespace droves::python

NB_MODULE(_core, module) {
  module.def("use_python", [](const std::filesystem::path& program, const std::filesystem::path& package_folder) {
    droves::Python::chosen() = {program, package_folder};
  });
  droves::python::bind_input_error(module);
  droves::python::bind_array(module);
  droves::python::bind_state(module);
  droves::python::bind_simulator(module);
  droves::python::bind_env(module);
  droves::python::bind_run(module);
  droves::python::bind_inspect(module);
  droves::python::bind_appearance(module);
  droves::python::bind_policy(module);
  droves::python::bind_fit(module);
  module.def("version", &droves::version);
  module.def("why_no_gpu", &droves::why_no_gpu, "Why no GPU can be used, or None if one can.");
  module.attr("BAD_STATE") = droves::status::bad_state;
  module.attr("BAD_COMMAND") = droves::status::bad_command;
  module.attr("DIVERGED") = droves::status::diverged;
  module.attr("CROWDED") = droves::status::crowded;
  module.attr("BAD_PARAMETER") = droves::status::bad_parameter;
}
