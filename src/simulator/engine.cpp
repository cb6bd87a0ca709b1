#include "simulator/engine.hpp"

#include <functional>
#include <numeric>

#include "backend/memory.hpp"
#include "droves/error.hpp"
#include "model/compile.hpp"
#include "model/convert.hpp"
#include "model/layout.hpp"
#include "scene/properties.hpp"
#include "simulator/room.hpp"

namespace droves {

/// Calls `keep(name, pointer, axes)`, which returns the array, for all that the physics keeps for each world.
template <class Real>
template <class Keep>
void Engine<Real>::for_each_array(const model::FlatModel<Real>& flat, Keep keep) {
  using Axes = Array::Shape;
  const kernels::Model<Real>& model = context_.model;
  kernels::Batch<Real>& batch = context_.batch;
  arrays_.q = keep("q", batch.q, Axes{model.nq});
  arrays_.v = keep("v", batch.v, Axes{model.nv});
  arrays_.target = keep("target", batch.given.target, Axes{model.joints});
  arrays_.velocity_target = keep("velocity_target", batch.given.velocity_target, Axes{model.joints});
  arrays_.force = keep("force", batch.given.force, Axes{model.joints});
  batch.applied = batch.given;
  if (model.longest_delay > 0) {
    keep("applied_target", batch.applied.target, Axes{model.joints});
    keep("applied_velocity_target", batch.applied.velocity_target, Axes{model.joints});
    keep("applied_force", batch.applied.force, Axes{model.joints});
    keep("command_history", batch.command_history, Axes{model.longest_delay + 1, 3, model.joints});
  }
  arrays_.residual = keep("residual", batch.residual, Axes{});
  arrays_.status = keep("status", batch.status, Axes{});
  arrays_.samples = keep("samples", batch.samples, Axes{parameters_.draws.size});
  keep("last_good", batch.last_good, Axes{model.nq + model.nv});
  keep("roundoff", batch.roundoff, Axes{model.nq + model.nv});
  if (std::ranges::any_of(flat.trees, &kernels::TreeInfo<Real>::floats))
    keep("flights", batch.flights, Axes{model.trees.size});
  keep("euler_error", batch.euler_error, Axes{});
  arrays_.unsettled_steps = keep("unsettled_steps", batch.unsettled_steps, Axes{});
  keep("random_key", batch.keys, Axes{});
  keep("counters", batch.counters, Axes{});
  keep("warm_starts", batch.warm, Axes{batch.warm_capacity});

  const auto keep_table = [&](const char* name, auto& table, unsigned bit, int size) {
    table.stride = (flat.varying & bit) != 0 ? size : 0;
    if (table.varies()) keep(name, table.data, Axes{size});
  };
  kernels::WorldValues<Real>& values = context_.model.values;
  keep_table("environment", values.environment, scene::derived::environment, 1);
  keep_table("placements", values.placements, scene::derived::placements, model.trees.size);
  keep_table("inertias", values.inertias, scene::derived::inertias, model.bodies.size);
  keep_table("joint_settings", values.settings, scene::derived::settings, model.joints);
  keep_table("shape_bounds", values.bounds, scene::derived::bounds, model.shapes.size);
  keep_table("shapes", values.geometry, scene::derived::shapes, model.shapes.size);
}

template <class Real>
void Engine<Real>::keep_parameters(const scene::Scene& scene) {
  std::vector<kernels::Writable<Real>> writables;
  for (const scene::Parameter& parameter : scene.parameters) {
    kernels::WorldTable<Real> column{nullptr, static_cast<int>(parameter.columns.size())};
    arrays_.parameters.push_back(storage_.keep("parameter", column.data, {column.stride}));
    for (const auto [draw, lowest, highest] : parameter.columns) {
      writables.push_back({column, draw, model::to_real<Real>(lowest), static_cast<Real>(highest)});
      ++column.data;
    }
  }
  parameters_.writables = storage_.upload(writables);
  if (!writables.empty()) storage_.keep("written", parameters_.written, {parameters_.writables.size});
}

/// Derives the tables that do not vary once, on the host. A reset derives the others.
template <class Real>
void Engine<Real>::upload_nominal_values(const model::FlatModel<Real>& flat, kernels::WorldValues<Real>& values) {
  const kernels::Model<Real> model = flat.model(model::in_place);
  const kernels::Parameters<Real> parameters = flat.parameters(model::in_place);
  const kernels::Derivation<Real> nominal{model, parameters, nullptr};
  nominal.for_each_table(values, [&]<class T>(kernels::WorldTable<T>& table, int size, auto entry) {
    if (table.varies()) return;
    std::vector<T> entries(size);
    for (int i = 0; i < size; ++i) entries[i] = entry(i);
    table.data = const_cast<T*>(storage_.upload(entries).data);
  });
}

template <class Real>
Engine<Real>::Engine(const scene::Scene& scene, const BatchSettings& settings,
                     std::unique_ptr<backend::Backend<Real>> backend)
    : storage_(backend->device(), settings.worlds), backend_(std::move(backend)) {
  const model::FlatModel<Real> flat =
      model::compile<Real>(scene, backend_->schedule_width(), backend_->has_limb_mapping());
  const auto place = [&](const auto& table) { return storage_.upload(table); };
  context_ = {flat.model(place), {}, model::lay_out_scratch(flat, settings.fast_rows)};
  parameters_ = flat.parameters(place);
  parameters_.design.worlds =
      std::max<std::uint64_t>(parameters_.design.worlds, settings.first_world + settings.worlds);
  for (const int link : flat.listed_links) link_depths_.push_back(flat.bodies[flat.links[link].body].depth);
  state_bounds_ = StateBounds::of(flat);
  context_.batch.warm_capacity = state_bounds_.warm_starts;
  sensors_ = SensorBank<Real>(scene, flat, storage_);
  cameras_ = CameraBank<Real>(scene, flat, storage_);

  std::size_t bytes_per_world = sensors_.bytes_per_world() + cameras_.bytes_per_world();
  for_each_array(flat, [&]<class T>(const char* /*name*/, T*& /*data*/, const Array::Shape& axes) {
    bytes_per_world += std::accumulate(axes.begin(), axes.end(), sizeof(T), std::multiplies());
    return Array();
  });
  for (const scene::Parameter& parameter : scene.parameters) {
    bytes_per_world += parameter.columns.size() * (sizeof(Real) + sizeof(*parameters_.written));
  }
  expect_room(settings.worlds, bytes_per_world, backend_->device(), settings.worlds_origin);
  for_each_array(
      flat, [&](const char* name, auto& data, const Array::Shape& axes) { return storage_.keep(name, data, axes); });
  sensors_.allocate(storage_, context_.batch);
  cameras_.allocate(storage_, sensors_);
  keep_parameters(scene);
  upload_nominal_values(flat, context_.model.values);

  context_.batch.worlds = static_cast<int>(settings.worlds);
  context_.batch.first_world = settings.first_world;
  backend_->prepare(context_);
  run_as_is(kernels::ResetJob<Real>{parameters_, nullptr, true, settings.seed, sensors_.tables()});
  if (sensors_.tables().any()) backend_->get_ready(kernels::SenseJob<Real>{});
  if (parameters_.writables.size > 0) backend_->get_ready(kernels::TakeWritesJob<Real>{});
  backend_->synchronize();  // so that any stream may go on
}

template <class Real>
void Engine<Real>::run_as_is(const backend::Job<Real>& job) {
  backend_->run(job);
  if (!cameras_.any()) return;
  const auto* const sense = std::get_if<kernels::SenseJob<Real>>(&job);
  const auto* const task = std::get_if<kernels::TaskJob<Real>>(&job);
  const auto* const study = std::get_if<kernels::StudyJob<Real>>(&job);
  const auto* const copy = std::get_if<kernels::CopyJob>(&job);
  const bool restores = copy != nullptr && !copy->saving;
  if (restores || std::holds_alternative<kernels::ResetJob<Real>>(job) ||
      (sense != nullptr && sense->substep + 1 == sense->substeps) ||
      (task != nullptr && (task->stages.commands || task->stages.renewal)) ||
      (study != nullptr && study->instant.begins))
    cameras_.render(context_, *backend_, /*all=*/restores);
}

template <class Real>
void Engine<Real>::step(int steps, bool with_control, int steps_before, int steps_after,
                        kernels::Sequence<Real> sequence, const kernels::WatchedSteps<Real>& watched) {
  take_writes();
  for (int done = 0; done < steps;) {
    // A launch ends with each step that a sensor looks at.
    const int count = std::min(steps - done, sensors_.steps_until_due(steps + steps_after - done));
    sequence.steps_before = done;
    backend_->run(kernels::StepJob<Real>{count, with_control, sequence, watched.after(done)});
    done += count;
    if (sensors_.tables().any())
      run_as_is(kernels::SenseJob<Real>{sensors_.tables(), count, steps_before + done - 1,
                                        steps_before + steps + steps_after});
  }
}

template <class Real>
const Array& Engine<Real>::external_force() {
  if (external_force_) return *external_force_;
  external_force_ =
      storage_.keep(part_name::external_force, context_.batch.external_force, {context_.model.listed_links.size, 6});
  backend_->prepare(context_);
  backend_->synchronize();
  return *external_force_;
}

template <class Real>
void Engine<Real>::follow_curriculum(const std::uint32_t* terrain_levels) {
  context_.batch.terrain_levels = terrain_levels;
  backend_->prepare(context_);
}

template <class Real>
void Engine<Real>::change_draws(const scene::Scene& scene) {
  for (const scene::Draw& draw : scene.draws) {
    if (!draw.quantity.is_delay()) continue;
    const bool of_sensor = draw.quantity.field == scene::Field::sensor_delay;
    const int room = of_sensor ? sensors_.delay_of(draw.quantity.item) : context_.model.longest_delay;
    if (std::lround(draw.highest / scene.timestep) <= room) continue;
    throw InputError(draw.name + " cannot grow beyond the " + std::to_string(room) +
                     " steps that it had at the start; start with the longest delay, and shorten it at once");
  }
  const model::FlatDraws flat = model::flatten_draws(scene);
  const kernels::Design& design = parameters_.design;
  if (std::ssize(flat.values) != design.values.size || std::ssize(flat.directions) != design.directions.size ||
      flat.design.groups != design.groups || std::ssize(flat.blends) != design.blends.size) {
    throw InputError("a `choice` or a `grid` cannot come, go or change its length once the scene is loaded");
  }
  storage_.overwrite(parameters_.draws, flat.list);
  storage_.overwrite(design.values, flat.values);
  storage_.overwrite(design.blends, flat.blends);
}

template <class Real>
void Engine<Real>::restart(std::uint32_t first_world, int worlds, std::uint64_t seed, kernels::Steering steering,
                           std::uint32_t* redraws) {
  context_.batch.first_world = first_world;
  context_.batch.worlds = worlds;
  backend_->prepare(context_);
  run(kernels::ResetJob<Real>{parameters_, nullptr, true, seed, sensors_.tables(), steering, redraws});
}

template <class Real>
void Engine<Real>::rewind_episodes(std::span<const std::optional<std::uint64_t>> seeds) {
  std::vector<kernels::RandomKey> keys(seeds.size());
  const std::size_t bytes = keys.size() * sizeof(kernels::RandomKey);
  backend::copy(keys.data(), {}, context_.batch.keys, backend_->device(), bytes);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    // A reset counts the episode up, which wraps around to 0.
    if (const auto seed = seeds[i]) keys[i] = {*seed, keys[i].world, std::numeric_limits<std::uint32_t>::max()};
  }
  backend::copy(context_.batch.keys, backend_->device(), keys.data(), {}, bytes);
}

template class Engine<float>;
template class Engine<double>;

}  // namespace droves
