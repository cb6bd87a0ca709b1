#include "simulator/state_checks.hpp"

#include <algorithm>
#include <cstring>

#include "base/hash.hpp"
#include "droves/error.hpp"
#include "kernels/core/world.hpp"
#include "kernels/solver/contact_row.hpp"
#include "model/layout.hpp"

namespace droves {
namespace {

using kernels::ShapeKind;

unsigned bit_of(ShapeKind kind) { return 1U << static_cast<unsigned>(kind); }

bool is_below(int index, int end) { return index >= 0 && index < end; }

/// One world's records of a part; none if the state has no such part.
template <class Record>
std::vector<Record> records_of(const State& state, std::int64_t world, std::string_view name) {
  const auto* words = static_cast<const std::uint32_t*>(state.rows().data()) + world * state.rows().shape()[1];
  for (const State::Part& part : state.layout().parts) {
    if (part.name != name) {
      words += part.words;
      continue;
    }
    std::vector<Record> records(part.words * sizeof(*words) / sizeof(Record));
    if (!records.empty()) std::memcpy(records.data(), words, records.size() * sizeof(Record));
    return records;
  }
  return {};
}

/// Its kind, and friction against spinning, decide how many rows a shape can open.
template <class Real>
bool fits(const kernels::ShapeGeometry<Real>& shape, unsigned kinds, const StateBounds& bounds) {
  const auto resists_spin = [](const kernels::Surface<Real>& surface) { return kernels::rows_for(surface) > 1; };
  if (shape.kind < ShapeKind::sphere || shape.kind > ShapeKind::triangles) return false;
  if (shape.kind == ShapeKind::triangles && !is_below(shape.hull, bounds.meshes)) return false;
  if (shape.kind == ShapeKind::hull && !is_below(shape.hull, bounds.hulls)) return false;
  if (!bounds.spin_friction && (resists_spin(shape.surface) || resists_spin(shape.against_ground))) return false;
  return (kinds & bit_of(shape.kind)) != 0;
}

/// The name of a part that is wrong, or null.
template <class Real>
const char* find_wrong_part(const State& state, std::int64_t world, const StateBounds& bounds) {
  const kernels::Counters counters = records_of<kernels::Counters>(state, world, "counters").at(0);
  if (!is_below(counters.warm_starts, bounds.warm_starts + 1) ||
      !is_below(counters.newest_command, bounds.longest_delay + 1) ||
      !is_below(counters.action_age, std::numeric_limits<int>::max())) {
    return "counters";
  }

  const auto names_no_shape = [&](const kernels::WarmStart<Real>& warm) {
    const kernels::RowId id{warm.id};
    return id.is_contact() && std::max(id.shape(), id.other_shape()) >= std::ssize(bounds.shape_kinds);
  };
  auto warm_starts = records_of<kernels::WarmStart<Real>>(state, world, "warm_starts");
  warm_starts.resize(counters.warm_starts);
  if (std::ranges::any_of(warm_starts, names_no_shape)) return "warm_starts";

  for (const auto& settings : records_of<kernels::JointSettings<Real>>(state, world, "joint_settings")) {
    if (!is_below(settings.delay, bounds.longest_delay + 1)) return "joint_settings";
  }
  for (const auto& bound : records_of<kernels::ShapeBound<Real>>(state, world, "shape_bounds")) {
    if (!is_below(bound.body, bounds.bodies) || !is_below(bound.tree, bounds.trees)) return "shape_bounds";
  }
  const auto shapes = records_of<kernels::ShapeGeometry<Real>>(state, world, "shapes");
  for (std::size_t s = 0; s < shapes.size(); ++s) {
    if (!fits(shapes[s], bounds.shape_kinds.at(s), bounds)) return "shapes";
  }
  return nullptr;
}

}  // namespace

template <class Real>
StateBounds StateBounds::of(const model::FlatModel<Real>& flat) {
  StateBounds bounds{.bodies = static_cast<int>(flat.bodies.size()),
                     .trees = static_cast<int>(flat.trees.size()),
                     .hulls = static_cast<int>(flat.hulls.size()),
                     .meshes = static_cast<int>(flat.meshes.infos.size()),
                     .longest_delay = flat.constants.longest_delay,
                     .warm_starts = model::warm_capacity(flat),
                     .spin_friction = flat.constants.spin_friction,
                     .shape_kinds = {}};
  Hash hash;
  for (const int number : {bounds.bodies, bounds.trees, bounds.hulls, bounds.longest_delay, bounds.warm_starts,
                           bounds.spin_friction ? 1 : 0}) {
    hash.add(std::to_string(number));
  }
  for (int s = 0; s < std::ssize(flat.shapes); ++s) {
    unsigned kinds = bit_of(ShapeKind::absent);
    for (int kind = 0; kind <= static_cast<int>(ShapeKind::triangles); ++kind) {
      const bool never = flat.always(s, [&](ShapeKind own) { return own != static_cast<ShapeKind>(kind); });
      if (!never) kinds |= bit_of(static_cast<ShapeKind>(kind));
    }
    bounds.shape_kinds.push_back(kinds);
    hash.add(std::to_string(kinds));
  }
  if (bounds.meshes > 0) hash.add(std::to_string(bounds.meshes));
  bounds.hash = hash.value();
  return bounds;
}

template StateBounds StateBounds::of(const model::FlatModel<float>&);
template StateBounds StateBounds::of(const model::FlatModel<double>&);

void StateBounds::check(const State& state, const std::string& subject) const {
  const auto find = state.layout().precision == DataType::f32 ? find_wrong_part<float> : find_wrong_part<double>;
  for (std::int64_t world = 0; world < state.worlds(); ++world) {
    const char* const part = find(state, world, *this);
    if (part == nullptr) continue;
    throw InputError(subject + ": the \"" + part + "\" of world " + std::to_string(world) +
                     " do not fit this scene; the state is damaged, or of another scene");
  }
}

}  // namespace droves
