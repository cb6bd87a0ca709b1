#include <iostream>

#include "cli/commands.hpp"
#include "machine/facts.hpp"

namespace droves::cli {

void info(bool json) { std::cout << (json ? facts_json() : facts_text()); }

}  // namespace droves::cli
