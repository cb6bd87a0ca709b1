#include "simulator/state_records.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "kernels/core/batch.hpp"
#include "kernels/core/model.hpp"
#include "kernels/task/task.hpp"
#include "scene/properties.hpp"

namespace droves {
namespace {

using std::pair;
using std::tuple;

// A table for each struct names all its members. Stored files depend on these names, so they stay when a member is
// renamed. A file that lacks a field gives zeros for it; if zeros are wrong, the file format needs a new version.

// Members without a name are the numbers of one field, in this order.
template <class Real, class T = kernels::Vec3<Real>>
constexpr auto members_of(const kernels::Vec3<Real>* /*type*/) {
  return tuple{pair{"", &T::x}, pair{"", &T::y}, pair{"", &T::z}};
}

template <class Real, class T = kernels::Quat<Real>>
constexpr auto members_of(const kernels::Quat<Real>* /*type*/) {
  return tuple{pair{"", &T::xyz}, pair{"", &T::w}};
}

template <class Real, class T = kernels::Sym3<Real>>
constexpr auto members_of(const kernels::Sym3<Real>* /*type*/) {
  return tuple{pair{"", &T::xx}, pair{"", &T::yy}, pair{"", &T::zz},
               pair{"", &T::xy}, pair{"", &T::xz}, pair{"", &T::yz}};
}

template <class Real, class T = kernels::Pose<Real>>
constexpr auto members_of(const kernels::Pose<Real>* /*type*/) {
  return tuple{pair{".orientation", &T::rotation}, pair{".position", &T::position}};
}

template <class T = kernels::RandomKey>
constexpr auto members_of(const kernels::RandomKey* /*type*/) {
  return tuple{pair{".seed", &T::seed}, pair{".world", &T::world}, pair{".episode", &T::episode}};
}

template <class T = kernels::Counters>
constexpr auto members_of(const kernels::Counters* /*type*/) {
  return tuple{pair{".action", &T::action}, pair{".action_age", &T::action_age}, pair{".warm_starts", &T::warm_starts},
               pair{".newest_command", &T::newest_command}};
}

template <class T = kernels::TaskCounters>
constexpr auto members_of(const kernels::TaskCounters* /*type*/) {
  return tuple{pair{".age", &T::age}, pair{".next_push", &T::next_push}, pair{".next_commands", &T::next_commands}};
}

template <class Real, class T = kernels::WarmStart<Real>>
constexpr auto members_of(const kernels::WarmStart<Real>* /*type*/) {
  return tuple{pair{".id", &T::id}, pair{".slip", &T::slip}, pair{".impulse", &T::impulse}};
}

template <class Real, class T = kernels::Flight<Real>>
constexpr auto members_of(const kernels::Flight<Real>* /*type*/) {
  return tuple{pair{".com", &T::com}, pair{".com_velocity", &T::com_velocity},
               pair{".angular_momentum", &T::angular_momentum}, pair{".mass", &T::mass}, pair{".age", &T::age}};
}

template <class Real, class T = kernels::Environment<Real>>
constexpr auto members_of(const kernels::Environment<Real>* /*type*/) {
  return tuple{pair{".gravity", &T::gravity}, pair{".control_scale", &T::control_scale}};
}

template <class Real, class T = kernels::BodyInertia<Real>>
constexpr auto members_of(const kernels::BodyInertia<Real>* /*type*/) {
  return tuple{pair{".mass", &T::mass}, pair{".com", &T::com}, pair{".rotational", &T::rotational}};
}

template <class Real, class T = kernels::ShapeBound<Real>>
constexpr auto members_of(const kernels::ShapeBound<Real>* /*type*/) {
  return tuple{pair{".from", &T::from}, pair{".radius", &T::radius}, pair{".to", &T::to}, pair{".body", &T::body},
               pair{".tree", &T::tree}};
}

template <class Real, class T = kernels::Surface<Real>>
constexpr auto members_of(const kernels::Surface<Real>* /*type*/) {
  return tuple{pair{".friction", &T::friction}, pair{".restitution", &T::restitution},
               pair{".torsional_friction", &T::torsional_friction}, pair{".rolling_friction", &T::rolling_friction}};
}

template <class Real, class T = kernels::ShapeGeometry<Real>>
constexpr auto members_of(const kernels::ShapeGeometry<Real>* /*type*/) {
  return tuple{pair{".pose", &T::X_BS},      pair{".radius", &T::radius}, pair{".half_sizes", &T::half_sizes},
               pair{".kind", &T::kind},      pair{".hull", &T::hull},     pair{".against_ground", &T::against_ground},
               pair{".surface", &T::surface}};
}

/// Initialises a member of any type.
struct AnyMember {
  template <class T>
  operator T() const;
};

template <class T, std::size_t... index>
constexpr bool takes_initialisers(std::index_sequence<index...> /*count*/) {
  return requires { T{{(static_cast<void>(index), AnyMember{})}...}; };
}

/// Whether the table has each member of the struct once.
template <class T, class... Entry>
constexpr bool covers(const tuple<Entry...>& table) {
  const T record{};
  const auto addresses = std::apply(
      [&](const Entry&... entry) { return std::array<const void*, sizeof...(Entry)>{&(record.*entry.second)...}; },
      table);
  for (const void* address : addresses) {
    if (std::ranges::count(addresses, address) > 1) return false;
  }
  return takes_initialisers<T>(std::make_index_sequence<sizeof...(Entry)>()) &&
         !takes_initialisers<T>(std::make_index_sequence<sizeof...(Entry) + 1>());
}

constexpr NumberType type_of(float /*number*/) { return NumberType::f32; }
constexpr NumberType type_of(double /*number*/) { return NumberType::f64; }
constexpr NumberType type_of(std::int16_t /*number*/) { return NumberType::i16; }
constexpr NumberType type_of(std::int32_t /*number*/) { return NumberType::i32; }
constexpr NumberType type_of(std::uint32_t /*number*/) { return NumberType::u32; }
constexpr NumberType type_of(std::uint64_t /*number*/) { return NumberType::u64; }
constexpr NumberType type_of(kernels::ShapeKind kind) {
  return type_of(static_cast<std::underlying_type_t<kernels::ShapeKind>>(kind));
}

/// Adds the numbers of `value`, which lies within the record at `record`.
template <class T>
void add_numbers(const std::string& name, const T& value, const void* record, std::vector<RecordField>& fields) {
  if constexpr (std::is_array_v<T>) {
    for (const auto& element : value) add_numbers(name, element, record, fields);
  } else if constexpr (std::is_class_v<T>) {
    constexpr auto table = members_of(static_cast<const T*>(nullptr));
    static_assert(covers<T>(table), "the table of this struct must name each of its members once");
    std::apply(
        [&](const auto&... entry) { (add_numbers(name + entry.first, value.*entry.second, record, fields), ...); },
        table);
  } else {
    if (fields.empty() || fields.back().name != name) fields.push_back({name, type_of(value), {}});
    fields.back().offsets.push_back(reinterpret_cast<const char*>(&value) - static_cast<const char*>(record));
  }
}

/// A joint's coefficients are named by their keys in the config.
template <class Real>
void add_numbers(const std::string& name, const kernels::JointSettings<Real>& settings, const void* record,
                 std::vector<RecordField>& fields) {
  using Coefficients = kernels::JointCoefficients<Real>;
  static_assert(sizeof(settings) < sizeof(Coefficients) + 3 * sizeof(Real) + alignof(kernels::JointSettings<Real>),
                "a member has no name here");
  kernels::SceneParameters<Real> common;
  kernels::JointParameters<Real> joint;
  Names keys(sizeof(Coefficients) / sizeof(Real));
  const auto name_as = [&](const kernels::Number<Real>* number, const std::string& key) {
    const auto index = static_cast<std::size_t>(number - reinterpret_cast<const kernels::Number<Real>*>(&joint));
    if (index < keys.size()) keys[index] = key;
  };
  name_as(&joint.lower, "lower");
  name_as(&joint.upper, "upper");
  for (const scene::Property& property : scene::properties_in({scene::Section::joint}))
    name_as(property.access.modelled<Real>({.scene = common, .joint = &joint}, 0), property.name);
  if (contains(keys, "")) throw std::logic_error("a joint's coefficient has no row in scene/properties.cpp");
  for (std::size_t i = 0; i < keys.size(); ++i)
    add_numbers(name + "." + keys[i], reinterpret_cast<const Real*>(&settings)[i], record, fields);
  add_numbers(name + ".droop", settings.droop, record, fields);
  add_numbers(name + ".delay", settings.delay, record, fields);
  add_numbers(name + ".rest", settings.rest, record, fields);
}

using PartRecords = std::map<std::string, PartRecord, std::less<>>;

template <class T>
void add_parts(std::initializer_list<const char*> names, PartRecords& records) {
  const T record{};
  for (const char* name : names) {
    std::vector<RecordField> fields;
    add_numbers(name, record, &record, fields);
    records.emplace(name, PartRecord{typeid(T), sizeof(T), std::move(fields)});
  }
}

template <class Real>
PartRecords list_parts() {
  PartRecords records;
  add_parts<Real>({"q",
                   "v",
                   "target",
                   "velocity_target",
                   "force",
                   "applied_target",
                   "applied_velocity_target",
                   "applied_force",
                   "command_history",
                   "residual",
                   "samples",
                   "last_good",
                   "roundoff",
                   "euler_error",
                   "sensor_memory",
                   "readings",
                   "parameter",
                   "task_memory",
                   "task_commands",
                   "task_random",
                   "observations",
                   part_name::external_force},
                  records);
  add_parts<std::uint32_t>(
      {"status", "unsettled_steps", "sensor_steps", "written", "episode_steps", "terrain_level", "task_timers"},
      records);
  add_parts<kernels::Flight<Real>>({"flights"}, records);
  add_parts<kernels::RandomKey>({"random_key"}, records);
  add_parts<kernels::Counters>({part_name::counters}, records);
  add_parts<kernels::WarmStart<Real>>({part_name::warm_starts}, records);
  add_parts<kernels::Environment<Real>>({"environment"}, records);
  add_parts<kernels::Pose<Real>>({"placements"}, records);
  add_parts<kernels::BodyInertia<Real>>({"inertias"}, records);
  add_parts<kernels::JointSettings<Real>>({"joint_settings"}, records);
  add_parts<kernels::ShapeBound<Real>>({"shape_bounds"}, records);
  add_parts<kernels::ShapeGeometry<Real>>({"shapes"}, records);
  add_parts<kernels::TaskCounters>({"task_counters"}, records);
  return records;
}

}  // namespace

const PartRecord* record_of(std::string_view part, DataType precision) {
  static const std::array all{list_parts<float>(), list_parts<double>()};
  const PartRecords& records = all[precision == DataType::f32 ? 0 : 1];
  const auto found = records.find(part);
  return found == records.end() ? nullptr : &found->second;
}

void expect_listed(std::string_view part, std::type_index type) {
  for (const DataType precision : {DataType::f32, DataType::f64}) {
    if (const PartRecord* record = record_of(part, precision); record != nullptr && record->type == type) return;
  }
  throw std::logic_error("state_records.cpp does not list the part \"" + std::string(part) + "\" with its type");
}

}  // namespace droves
