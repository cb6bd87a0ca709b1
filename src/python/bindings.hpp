#pragma once

#include <nanobind/nanobind.h>

/// `droves._core` mirrors the C++ API. What makes it pleasant in Python is written in Python, in `droves/`.
namespace droves::python {

/// For all that takes long, or that waits for its turn on a simulator: the thread whose turn it is may need the GIL.
inline constexpr nanobind::call_guard<nanobind::gil_scoped_release> without_gil;

void bind_env(nanobind::module_& module);
void bind_state(nanobind::module_& module);
void bind_appearance(nanobind::module_& module);
void bind_policy(nanobind::module_& module);
void bind_array(nanobind::module_& module);
void bind_simulator(nanobind::module_& module);
void bind_run(nanobind::module_& module);
void bind_fit(nanobind::module_& module);
void bind_inspect(nanobind::module_& module);

}  // namespace droves::python
