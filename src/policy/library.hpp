#pragma once

#include <memory>

#include "policy/controller.hpp"

namespace droves::policy {

/// The controller in a shared library that offers droves/controller.h. Throws InputError.
std::unique_ptr<Controller> load_library(const ControllerSetting& setting);

}  // namespace droves::policy
