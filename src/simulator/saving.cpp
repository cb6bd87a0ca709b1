#include <utility>

#include "backend/array_checks.hpp"
#include "base/hash.hpp"
#include "simulator/parts.hpp"
#include "simulator/state_checks.hpp"
#include "simulator/state_layouts.hpp"

namespace droves {
namespace {

State on_device(const State& state, Device device) {
  return state.rows().device() == device ? state : State(state.layout(), state.rows().copy_to(device));
}

}  // namespace

const State::Layout& Simulator::Parts::state_layout() {
  if (layout.parts.size() == storage().parts().size()) return layout;
  Hash hash;
  for (const auto* names : {&links.listed(), &joints.listed(), &std::as_const(sample_names)}) {
    for (const std::string& name : *names) hash.add(name);
  }
  layout = {arrays().q.type(), hash.value(), storage().parts()};
  return layout;
}

void Simulator::Parts::copy(kernels::CopyJob job, const State& state) {
  if (job.saving) *state.saved_within_ = state_bounds().hash;
  job.parts = storage().places();
  job.rows = static_cast<std::uint32_t*>(state.rows().data());
  job.row_words = static_cast<int>(state.rows().shape()[1]);
  job.one_row = state.worlds() == 1;
  std::visit([&](auto& typed) { typed.run_as_is(job); }, engine);
}

kernels::CopyJob Simulator::Parts::among(std::span<const std::int64_t> worlds) {
  for (const std::int64_t world : worlds) {
    if (world >= 0 && world < settings.worlds) continue;
    throw InputError("there is no world " + std::to_string(world) + "; expected 0 to " +
                     std::to_string(settings.worlds - 1));
  }
  kernels::CopyJob job{};
  if (worlds.size() == 1) {
    job.only_world = static_cast<int>(worlds.front());
    return job;
  }
  std::vector<int> rows(settings.worlds, kernels::none);
  for (int row = 0; row < std::ssize(worlds); ++row) {
    if (std::exchange(rows[worlds[row]], row) == kernels::none) continue;
    throw InputError("world " + std::to_string(worlds[row]) + " is named twice");
  }
  if (!places) places = Array::zeros(DataType::u32, {settings.worlds}, arrays().q.device());
  backend::copy(places->data(), places->device(), rows.data(), {}, places->bytes());
  job.places = static_cast<const int*>(places->data());
  return job;
}

State Simulator::Parts::room_for(std::int64_t worlds, const std::optional<State>& out) {
  const Array::Shape shape{worlds, state_layout().words()};
  if (!out) return {layout, Array::zeros(DataType::u32, shape, arrays().q.device())};
  expect_alike(out->layout(), layout);
  if (has_external_force(out->layout()) != has_external_force(layout)) {
    throw InputError(
        "out was saved before external_force was first used, or by a simulator that uses it; save a new state");
  }
  if (out->layout().parts != layout.parts) {
    throw InputError(
        "out was read from a file, or saved by a simulator with room for other contacts; save a new state");
  }
  expect_array(out->rows(), "out", DataType::u32, shape, arrays().q.device());
  return *out;
}

State Simulator::Parts::fitting(const State& state, std::int64_t worlds) {
  expect_alike(state.layout(), state_layout());
  if (state.worlds() != worlds && state.worlds() != 1) {
    throw InputError("the state has " + std::to_string(state.worlds()) + " worlds, expected " + std::to_string(worlds) +
                     " or one");
  }
  const State::Layout wanted = layout_to_restore(state.layout(), layout);
  const State fitted = state.layout().parts == wanted.parts ? state : rearranged(on_device(state, {}), wanted);
  if (*fitted.saved_within_ != state_bounds().hash) {
    state_bounds().check(on_device(fitted, {}), state.file_.empty() ? "restore" : state.file_);
  }
  if (has_external_force(wanted)) {
    std::visit([](auto& typed) { typed.external_force(); }, engine);
    if (wanted.parts != state_layout().parts) throw InputError("the state's external forces are of another scene");
  }
  return on_device(fitted, arrays().q.device());
}

State Simulator::save(const std::optional<State>& out) {
  const auto turn = parts_->take_turn();
  State state = parts_->room_for(worlds(), out);
  parts_->copy({.saving = true}, state);
  return state;
}

State Simulator::save(std::span<const std::int64_t> worlds, const std::optional<State>& out) {
  const auto turn = parts_->take_turn();
  kernels::CopyJob job = parts_->among(worlds);
  job.saving = true;
  State state = parts_->room_for(std::ssize(worlds), out);
  parts_->copy(job, state);
  return state;
}

void Simulator::restore(const State& state) {
  const auto turn = parts_->take_turn();
  parts_->copy({}, parts_->fitting(state, worlds()));
}

void Simulator::restore(const State& state, std::span<const std::int64_t> worlds) {
  const auto turn = parts_->take_turn();
  parts_->copy(parts_->among(worlds), parts_->fitting(state, std::ssize(worlds)));
}

void Simulator::restore(const State& state, const Array& mask) {
  const auto turn = parts_->take_turn();
  parts_->copy({.mask = parts_->chosen(mask)}, parts_->fitting(state, worlds()));
}

void Simulator::copy_world(std::int64_t world, const std::optional<Array>& mask) {
  const auto turn = parts_->take_turn();
  std::optional<State>& original = parts_->original;
  // The old room stays with the simulator, as a captured graph may use it.
  if (original && original->layout().parts.size() != parts_->state_layout().parts.size()) {
    parts_->storage().hold(std::exchange(original, std::nullopt)->rows());
  }
  original = save(std::span(&world, 1), original);
  if (mask) {
    restore(*original, *mask);
  } else {
    restore(*original);
  }
}

}  // namespace droves
