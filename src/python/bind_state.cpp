#include <nanobind/stl/filesystem.h>

#include "droves/state.hpp"
#include "python/bindings.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace droves::python {

void bind_state(nb::module_& module) {
  nb::class_<State>(module, "State")
      .def_static("read", &State::read, "file"_a, without_gil)
      .def("write", &State::write, "file"_a, without_gil)
      .def_static(
          "from_bytes",
          [](const nb::bytes& bytes) {
            return State::from_bytes({bytes.c_str(), bytes.size()}, "the pickled state");
          },
          "bytes"_a)
      .def("to_bytes",
           [](const State& state) {
             const std::string bytes = state.to_bytes();
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def_prop_ro("worlds", &State::worlds)
      .def_prop_ro("rows", [](const State& state) { return state.rows(); });
}

}  // namespace droves::python
