#include "simulator/engine.hpp"

#include "backend/memory.hpp"
#include "droves/error.hpp"
#include "model/compile.hpp"
#include "model/layout.hpp"

namespace droves {
namespace {

void check_fit(const BatchSettings& settings, std::size_t bytes_per_world, Device device) {
  // Worlds are counted in an int, with room for the teams past the end of the batch.
  constexpr std::int64_t most_worlds = 2'000'000'000;
  const std::size_t available = backend::available_bytes(device);
  // A twentieth is left for the teams' scratch and for results.
  const auto fit = std::min(static_cast<std::int64_t>((available - available / 20) / bytes_per_world), most_worlds);
  if (settings.worlds <= fit) return;
  const double needed = static_cast<double>(settings.worlds) * static_cast<double>(bytes_per_world);
  throw InputError(settings.worlds_origin + ": " + std::to_string(settings.worlds) + " worlds need " +
                   backend::describe_bytes(needed) + " of memory, but the " +
                   (device.kind == Device::Kind::cpu ? "host" : "GPU") + " has " +
                   backend::describe_bytes(static_cast<double>(available)) + " free; at most " + std::to_string(fit) +
                   " worlds would fit");
}

}  // namespace

template <class Real>
template <class T>
kernels::Table<T> Engine<Real>::upload(const std::vector<T>& table) {
  const std::size_t bytes = table.size() * sizeof(T);
  void* copy = memory_.emplace_back(backend::allocate(backend_->device(), bytes)).get();
  backend::copy(copy, backend_->device(), table.data(), {}, bytes);
  return {static_cast<const T*>(copy), static_cast<int>(table.size())};
}

/// Calls `reserve(pointer, width, view)` for all that is kept for each world. `view` is the users' array, or null.
template <class Real>
template <class Reserve>
void Engine<Real>::for_each_array(const model::FlatModel<Real>& flat, Reserve reserve) {
  const kernels::Model<Real>& model = context_.model;
  kernels::Batch<Real>& batch = context_.batch;
  reserve(batch.q, model.nq, &arrays_.q);
  reserve(batch.v, model.nv, &arrays_.v);
  reserve(batch.given.target, model.joints, &arrays_.target);
  reserve(batch.given.velocity_target, model.joints, &arrays_.velocity_target);
  reserve(batch.given.force, model.joints, &arrays_.force);
  batch.applied = batch.given;
  if (model.longest_delay > 0) {
    for (Real** part : {&batch.applied.target, &batch.applied.velocity_target, &batch.applied.force})
      reserve(*part, model.joints, nullptr);
    reserve(batch.command_history, (model.longest_delay + 1) * 3 * model.joints, nullptr);
  }
  reserve(batch.residual, 1, &arrays_.residual);
  reserve(batch.status, 1, &arrays_.status);
  reserve(batch.samples, parameters_.draws.size, &arrays_.samples);
  reserve(batch.last_good, model.nq + model.nv, nullptr);
  reserve(batch.counters, 1, nullptr);
  reserve(batch.warm, batch.warm_capacity, nullptr);

  const auto reserve_table = [&](auto& table, bool varies, int size) {
    table.stride = varies ? size : 0;
    if (table.varies()) reserve(table.data, size, nullptr);
  };
  kernels::WorldValues<Real>& values = context_.model.values;
  reserve_table(values.environment, flat.variation.environment, 1);
  reserve_table(values.placements, flat.variation.placements, model.trees.size);
  reserve_table(values.inertias, flat.variation.inertias, model.bodies.size);
  reserve_table(values.settings, flat.variation.settings, model.joints);
  reserve_table(values.bounds, flat.variation.shapes, model.shapes.size);
  reserve_table(values.geometry, flat.variation.shapes, model.shapes.size);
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
    table.data = const_cast<T*>(upload(entries).data);
  });
}

template <class Real>
Engine<Real>::Engine(const scene::Scene& scene, const BatchSettings& settings,
                     std::unique_ptr<backend::Backend<Real>> backend)
    : backend_(std::move(backend)) {
  const Device device = backend_->device();
  const model::FlatModel<Real> flat = model::compile<Real>(scene, backend_->schedule_width());
  const auto place = [&](const auto& table) { return upload(table); };
  context_ = {flat.model(place), {}, model::lay_out_scratch(flat, settings.fast_rows)};
  parameters_ = flat.parameters(place);
  for (const int link : flat.listed_links) link_depths_.push_back(flat.bodies[flat.links[link].body].depth);
  context_.batch.warm_capacity = model::warm_capacity(flat);

  for_each_array(flat, [&]<class T>(T*& /*data*/, int width, Array* /*view*/) {  //
    bytes_per_world_ += width * sizeof(T);
  });
  sensors_ = SensorBank<Real>(scene, flat, device);
  bytes_per_world_ += sensors_.bytes_per_world();
  check_fit(settings, bytes_per_world_, device);
  for_each_array(flat, [&]<class T>(T*& data, int width, Array* view) {
    const auto& memory = memory_.emplace_back(backend::allocate(device, settings.worlds * width * sizeof(T)));
    data = static_cast<T*>(memory.get());
    if (view == nullptr) return;
    const bool one_axis = view == &arrays_.status || view == &arrays_.residual;
    *view = Array(memory, std::is_same_v<T, Real> ? real_type : DataType::u32,
                  one_axis ? Array::Shape{settings.worlds} : Array::Shape{settings.worlds, width}, device);
  });
  sensors_.allocate(settings.worlds);
  upload_nominal_values(flat, context_.model.values);

  context_.batch.worlds = static_cast<int>(settings.worlds);
  context_.batch.first_world = settings.first_world;
  context_.batch.seed = settings.seed;
  backend_->prepare(context_);
  backend_->run(kernels::ResetJob<Real>{parameters_, nullptr, true, sensors_.tables()});
}

template <class Real>
const Array& Engine<Real>::external_force() {
  if (external_force_) return *external_force_;
  external_force_ =
      Array::zeros(real_type, {context_.batch.worlds, context_.model.listed_links.size, 6}, backend_->device());
  context_.batch.external_force = static_cast<Real*>(external_force_->data());
  backend_->prepare(context_);
  return *external_force_;
}

template class Engine<float>;
template class Engine<double>;

}  // namespace droves
