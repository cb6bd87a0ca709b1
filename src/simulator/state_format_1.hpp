#pragma once

#include "simulator/state_fields.hpp"

namespace droves {

/// Reads the rest of a file of format 1, from its number of parts on.
std::vector<StoredField> read_format_1(StateReader& reader, DataType precision, std::uint64_t worlds);

}  // namespace droves
