#include "simulator/state_fields.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/messages.hpp"
#include "kernels/core/batch.hpp"

namespace droves {
namespace {

constexpr std::size_t word_bytes = sizeof(std::uint32_t);

/// Calls `work` with a zero of that type.
template <class Work>
auto with_number(NumberType type, Work work) {
  // clang-format off
  switch (type) {
    case NumberType::f32: return work(float{});
    case NumberType::f64: return work(double{});
    case NumberType::i16: return work(std::int16_t{});
    case NumberType::i32: return work(std::int32_t{});
    case NumberType::u32: return work(std::uint32_t{});
    default:              return work(std::uint64_t{});
  }
  // clang-format on
}

/// Returns false if the number does not fit.
using CopyNumber = bool (*)(const char* from, char* to);

/// A whole number may change its type, but a real number keeps its bits. Null if that cannot be done.
CopyNumber copier(NumberType stored, NumberType wanted) {
  return with_number(stored, [&]<class From>(From /*type*/) {
    return with_number(wanted, []<class To>(To /*type*/) -> CopyNumber {
      if constexpr (std::is_same_v<From, To>) {
        return [](const char* from, char* to) {
          std::memcpy(to, from, sizeof(To));
          return true;
        };
      } else if constexpr (std::is_integral_v<From> && std::is_integral_v<To>) {
        return [](const char* from, char* to) {
          From number{};
          std::memcpy(&number, from, sizeof(number));
          const auto converted = static_cast<To>(number);
          std::memcpy(to, &converted, sizeof(converted));
          return std::in_range<To>(number);
        };
      } else {
        return nullptr;
      }
    });
  });
}

/// The fields that a file has of one part, each with its place in the record.
struct FoundPart {
  const PartRecord* record = nullptr;
  std::uint64_t records = 0;
  std::map<const RecordField*, const StoredField*> fields{};
};

/// By name and index.
using FoundParts = std::map<std::pair<std::string, std::uint64_t>, FoundPart>;

FoundParts find_parts(const std::vector<StoredField>& fields, DataType precision, const StateReader& reader) {
  FoundParts parts;
  for (const StoredField& field : fields) {
    const std::string name = field.name.substr(0, field.name.find('.'));
    const PartRecord* record = record_of(name, precision);
    if (record == nullptr || std::ranges::count(record->fields, field.name, &RecordField::name) == 0) {
      reader.refuse("has a field " + quote(field.name) +
                    " that this droves does not know; a later release may have written it");
    }
    const RecordField& own = *std::ranges::find(record->fields, field.name, &RecordField::name);
    if (field.width != own.offsets.size() || copier(field.type, own.type) == nullptr) {
      reader.refuse("the field " + quote(field.name) + " has another type or width than this droves reads");
    }
    FoundPart& part = parts.try_emplace({name, field.index}, FoundPart{record, field.records}).first->second;
    reader.expect_intact(part.records == field.records && part.fields.emplace(&own, &field).second);
  }
  return parts;
}

/// `first` is the part's place in the first row.
void fill_part(const FoundPart& part, const State& state, char* first, const StateReader& reader) {
  const std::size_t row_bytes = state.layout().words() * word_bytes;
  for (const auto& [own, stored] : part.fields) {
    const CopyNumber copy = copier(stored->type, own->type);
    const std::size_t size = size_of(stored->type);
    for (std::int64_t world = 0; world < state.worlds() && part.records > 0; ++world) {
      for (std::uint64_t record = 0; record < part.records; ++record) {
        const char* from = stored->first + world * stored->world_stride + record * stored->record_stride;
        char* to = first + world * row_bytes + record * part.record->bytes;
        for (const std::size_t offset : own->offsets) {
          if (!copy(std::exchange(from, from + size), to + offset))
            reader.refuse("the field " + quote(stored->name) + " has a number that is out of range");
        }
      }
    }
  }
}

/// For each world, how many of its warm starts are in use. The others are left over from earlier steps.
std::vector<std::uint64_t> warm_starts_in_use(const State& state, std::uint64_t capacity) {
  std::vector<std::uint64_t> counts(state.worlds(), capacity);
  const std::int64_t row_words = state.layout().words();
  const auto* words = static_cast<const std::uint32_t*>(state.rows().data());
  for (const State::Part& part : state.layout().parts) {
    const bool has_counters = part.name == part_name::counters && part.words * word_bytes == sizeof(kernels::Counters);
    for (std::int64_t world = 0; has_counters && world < state.worlds(); ++world) {
      kernels::Counters counters{};
      std::memcpy(&counters, words + world * row_words, sizeof(counters));
      counts[world] = std::min<std::uint64_t>(std::max(counters.warm_starts, 0), capacity);
    }
    words += part.words;
  }
  return counts;
}

}  // namespace

std::size_t size_of(NumberType type) {
  return with_number(type, [](auto number) { return sizeof(number); });
}

State state_from_fields(State::Layout layout, std::int64_t worlds, const std::vector<StoredField>& fields,
                        const StateReader& reader) {
  const FoundParts parts = find_parts(fields, layout.precision, reader);
  std::uint64_t row_words = 0;
  for (const auto& [key, part] : parts) {
    const std::uint64_t words = part.records * part.record->bytes / word_bytes;
    row_words += words;
    reader.expect_intact(row_words <= StateReader::most_count);
    layout.parts.push_back({key.first, static_cast<std::int64_t>(words)});
  }
  const Array rows = Array::zeros(DataType::u32, {worlds, layout.words()}, {});
  State state(std::move(layout), rows);
  if (rows.size() == 0) return state;
  auto* first = static_cast<char*>(rows.data());
  for (const auto& [key, part] : parts) {
    fill_part(part, state, first, reader);
    first += part.records * part.record->bytes;
  }
  return state;
}

std::vector<PackedField> fields_of(const State& state) {
  std::vector<PackedField> fields;
  std::map<std::string, std::uint64_t> seen;
  const std::size_t row_bytes = state.layout().words() * word_bytes;
  std::size_t first = 0;
  for (const State::Part& part : state.layout().parts) {
    const PartRecord* record = record_of(part.name, state.layout().precision);
    if (record == nullptr || part.words * word_bytes % record->bytes != 0) {
      throw InputError("the state's layout has a part " + quote(part.name) + " that no simulator saves");
    }
    const std::uint64_t capacity = part.words * word_bytes / record->bytes;
    const std::vector<std::uint64_t> used = part.name == part_name::warm_starts
                                                ? warm_starts_in_use(state, capacity)
                                                : std::vector<std::uint64_t>(state.worlds(), capacity);
    const std::uint64_t records = used.empty() ? capacity : std::ranges::max(used);
    const std::uint64_t index = seen[part.name]++;
    for (const RecordField& own : record->fields) {
      PackedField& field = fields.emplace_back(PackedField{{own.name, index, own.type, records, own.offsets.size()}});
      const std::size_t size = size_of(own.type);
      field.bytes.resize(state.worlds() * records * field.width * size);
      for (std::int64_t world = 0; world < state.worlds(); ++world) {
        char* to = field.bytes.data() + world * records * field.width * size;
        for (std::uint64_t r = 0; r < used[world]; ++r) {
          const char* from =
              static_cast<const char*>(state.rows().data()) + world * row_bytes + first + r * record->bytes;
          for (const std::size_t offset : own.offsets) std::memcpy(std::exchange(to, to + size), from + offset, size);
        }
      }
    }
    first += part.words * word_bytes;
  }
  return fields;
}

}  // namespace droves
