#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <typeindex>
#include <vector>

#include "droves/array.hpp"

// Each part of a state is an array of records. This says which named fields such a record has in this build's memory.
namespace droves {

enum class NumberType { f32, f64, i16, i32, u32, u64 };

struct RecordField {
  std::string name;  ///< as files know it: the part's, and for a struct a dot and the member's
  NumberType type = NumberType::f32;
  std::vector<std::size_t> offsets;  ///< of each of its numbers in the record [bytes]
};

struct PartRecord {
  std::type_index type;
  std::size_t bytes;
  std::vector<RecordField> fields;
};

/// The names of parts that are not all treated alike.
namespace part_name {
inline constexpr const char* counters = "counters";
inline constexpr const char* warm_starts = "warm_starts";
/// In a simulator it is always the last part, if it is one.
inline constexpr const char* external_force = "external_force";
}  // namespace part_name

/// Null if no part has this name.
const PartRecord* record_of(std::string_view part, DataType precision);

/// Throws std::logic_error unless the part is listed with this type, so that nothing is kept that files would lose.
void expect_listed(std::string_view part, std::type_index type);

}  // namespace droves
