// A simulator under a trajectory or a controller.

#include "simulator/parts.hpp"

namespace droves {

void Simulator::Parts::step_with_loop(Simulator& simulator, int steps) {
  if (is_capturing(arrays().q.device()))
    throw InputError(
        "a graph cannot capture `step_with_control` with a trajectory or a controller; use an Env and a Policy");
  std::visit(
      [&]<class Real>(Engine<Real>& typed) {
        using Pointer = std::unique_ptr<ControlLoop<Real>>;
        if (!std::holds_alternative<Pointer>(loop) || !std::get<Pointer>(loop))
          loop = std::make_unique<ControlLoop<Real>>(config, std::nullopt, typed, plugins, threads, &simulator);
        if (!has_loop_begun) std::get<Pointer>(loop)->begin();
        has_loop_begun = true;
        std::get<Pointer>(loop)->advance(steps);
      },
      engine);
}

void Simulator::Parts::note_reset(const std::uint8_t* chosen) {
  after_reset(chosen);
  if (chosen == nullptr) has_loop_begun = false;
  if (!has_loop_begun) return;
  const std::shared_ptr<void> lent(const_cast<std::uint8_t*>(chosen), [](void* /*mask*/) {});
  std::visit([&](auto& typed) { typed->begin(Array(lent, DataType::u8, {settings.worlds}, arrays().q.device())); },
             loop);
}

void set_plugins(Simulator& simulator, Plugins plugins) {
  auto& parts = SimulatorAccess::parts_of(simulator);
  const auto turn = parts.take_turn();
  parts.plugins = std::move(plugins);
}

}  // namespace droves
