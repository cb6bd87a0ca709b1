#pragma once

#include <string>

// What `droves info` says of this build, and of the devices that it finds.
namespace droves {

std::string facts_text();
std::string facts_json();

}  // namespace droves
