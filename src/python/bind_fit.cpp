#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "base/load_log.hpp"
#include "droves/config.hpp"
#include "python/bindings.hpp"
#include "scene/fit.hpp"
#include "scene/scene.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace droves::python {

void bind_fit(nb::module_& module) {
  using scene::Fit;
  nb::class_<Fit::Number>(module, "FittedNumber")
      .def_ro("name", &Fit::Number::name)
      .def_prop_ro(
          "kind",
          [](const Fit::Number& number) {
            return std::array{"parameter", "delay", "encoder_offset"}.at(static_cast<std::size_t>(number.kind));
          })
      .def_ro("index", &Fit::Number::index)
      .def_ro("nominal", &Fit::Number::nominal);
  nb::class_<Fit::Unknown>(module, "Unknown")
      .def_ro("path", &Fit::Unknown::path)
      .def_ro("operation", &Fit::Unknown::operation)
      .def_ro("low", &Fit::Unknown::low)
      .def_ro("high", &Fit::Unknown::high)
      .def_ro("numbers", &Fit::Unknown::numbers, nb::rv_policy::copy);
  nb::class_<Fit::Column>(module, "RecordedColumn")
      .def_ro("name", &Fit::Column::name)
      .def_ro("role", &Fit::Column::role)
      .def_ro("subject", &Fit::Column::subject)
      .def_ro("part", &Fit::Column::part)
      .def_prop_ro("numbers", [](const Fit::Column& column) {
        return nb::ndarray<nb::numpy, const double>(column.numbers->data(), {column.numbers->size()});
      });
  nb::class_<Fit::Recording>(module, "Recording")
      .def_ro("file", &Fit::Recording::file)
      .def_ro("columns", &Fit::Recording::columns, nb::rv_policy::copy);
  nb::class_<Fit::Joint>(module, "FittedJoint")
      .def_ro("delay", &Fit::Joint::delay)
      .def_ro("kp", &Fit::Joint::kp)
      .def_ro("slides", &Fit::Joint::slides)
      .def_ro("follows", &Fit::Joint::follows);
  nb::class_<Fit>(module, "Fit")
      .def_ro("unknowns", &Fit::unknowns, nb::rv_policy::copy)
      .def_ro("recordings", &Fit::recordings, nb::rv_policy::copy)
      .def_ro("joints", &Fit::joints, nb::rv_policy::copy)
      .def_ro("window", &Fit::window)
      .def_ro("hold_out", &Fit::hold_out)
      .def_ro("until", &Fit::until);
  module.def(
      "as_fit",
      [](const Config& config) {
        const Config fitted = config.as_fit();
        return nb::make_tuple(fitted, Fit(*fitted.scene().fit));
      },
      "config"_a);
  module.def(
      "resolved_text",
      [](const nb::callable& load) {
        LoadLog log;  // NOLINT(misc-const-correctness): the loading writes to it
        load();
        return log.config;
      },
      "load"_a);
}

}  // namespace droves::python
