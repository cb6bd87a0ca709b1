#pragma once

#include "policy/controller.hpp"
#include "simulator/user_functions.hpp"

namespace droves {

/// How a front end makes the user's code.
struct Plugins {
  ControllerFactory make_controller{};  ///< by default, for policies and libraries
  FunctionFactory make_functions{};     ///< only Python has one
};

}  // namespace droves
