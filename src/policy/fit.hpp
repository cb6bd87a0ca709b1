#pragma once

#include "policy/controller.hpp"
#include "policy/policy.hpp"

namespace droves::policy {

/// Throws InputError if a policy has other sizes than the scene, or if the task that its metadata describes has another
/// period, or the same joints or terms in another order. Other names are no fault: it may be another robot of the same
/// build, or read a sensor in the place of the true state. A policy from mjlab must fit in more; see mjlab.hpp. Returns
/// warnings.
std::vector<std::string> check_fit(const Policy& policy, const ControllerSetting& setting);

}  // namespace droves::policy
