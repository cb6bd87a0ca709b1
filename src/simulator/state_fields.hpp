#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "droves/state.hpp"
#include "simulator/state_reader.hpp"
#include "simulator/state_records.hpp"

// Between the rows of a state, which hold this build's structs, and the named fields that a file holds.
namespace droves {

/// The bytes of a number.
std::size_t size_of(NumberType type);

/// An array of numbers: (worlds, records, width).
struct FieldShape {
  std::string name;
  std::uint64_t index = 0;  ///< among the parts of one name, such as the readings of each sensor
  NumberType type = NumberType::f32;
  std::uint64_t records = 0;
  std::uint64_t width = 0;
};

/// A field in the bytes of a file.
struct StoredField : FieldShape {
  const char* first = nullptr;
  std::uint64_t world_stride = 0;   ///< [bytes]
  std::uint64_t record_stride = 0;  ///< [bytes]
};

/// A state on the host from its fields, in any order. `layout` has no parts yet. Refuses fields that this build does
/// not have; those that the file lacks are zeros.
State state_from_fields(State::Layout layout, std::int64_t worlds, const std::vector<StoredField>& fields,
                        const StateReader& reader);

struct PackedField : FieldShape {
  std::string bytes{};
};

/// The fields of a state on the host, with only the warm starts that are in use.
std::vector<PackedField> fields_of(const State& state);

}  // namespace droves
