#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "policy/controller.hpp"

namespace droves::policy {

/// The controller of a `policy` or a `library`. Throws InputError, also for `python`, which the Python module makes.
std::unique_ptr<Controller> make_controller(const ControllerSetting& setting);

/// The files beside its own that hold a policy's weights, and so are inputs of a study too. Throws InputError.
std::vector<std::filesystem::path> data_files(const scene::Control& control);

}  // namespace droves::policy
