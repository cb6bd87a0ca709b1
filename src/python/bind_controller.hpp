#pragma once

#include <nanobind/nanobind.h>

#include "simulator/plugins.hpp"

namespace droves::python {

/// Makes controllers of every type. `given` is an object or a class that takes the place of the config's code, or None.
/// Call it with the GIL. The factory and its controllers take that themselves, so they can be used, copied and
/// destroyed without. What the user's code raises is thrown as nanobind::python_error.
ControllerFactory controller_factory(nanobind::object given);
/// The one that the config names, also if it is in Python. It needs no GIL.
std::unique_ptr<Controller> make_configured_controller(const ControllerSetting& setting);
/// Loads the functions that a task names. It needs no GIL either.
std::unique_ptr<UserFunctions> make_functions(const UserFunctions::Setting& setting);

}  // namespace droves::python
