#include <cmath>

#include "c_api/helpers.hpp"

namespace droves::test {

TEST_CASE("arrays are written, read and copied on any device") {
  ON_EACH_DEVICE(device);
  const Twins twins(device);
  const DataType type = GENERATE(DataType::f32, DataType::f64, DataType::u32, DataType::u8);
  const Array array = Array::zeros(type, {2, 2}, twins.cxx.device());
  const Array host = Array::zeros(type, {2, 2}, {});
  const DrovesArray lent = lend(array);
  const DrovesArray lent_host = lend(host);
  const Values values{0, 1, 7, 255};

  OK(droves_write(&lent, values.data(), 4));
  CHECK(array.values() == values);
  Values read(4, -1);
  OK(droves_read(&lent, read.data(), 4));
  CHECK(read == values);
  OK(droves_copy(&lent_host, &lent));
  CHECK(host.values() == values);
}

TEST_CASE("an empty array needs no memory") {
  const DrovesArray empty{nullptr, {}, DROVES_F32, 2, {3, 0}};
  OK(droves_read(&empty, nullptr, 0));
  OK(droves_write(&empty, nullptr, 0));
}

TEST_CASE("a wrong description of an array is refused") {
  const Array array = Array::zeros(DataType::u8, {2}, {});
  const DrovesArray good = lend(array);
  Values values{0, 0};
  const auto read_changed = [&](void (*change)(DrovesArray&)) {
    DrovesArray changed = good;
    change(changed);
    return droves_read(&changed, values.data(), 2);
  };
  REFUSED(read_changed([](DrovesArray& a) { a.data = nullptr; }), "array.data is null");
  REFUSED(read_changed([](DrovesArray& a) { a.type = 6; }), "array.type is 6");
  REFUSED(read_changed([](DrovesArray& a) { a.rank = 0; }), "array.rank is 0");
  REFUSED(read_changed([](DrovesArray& a) { a.rank = DROVES_MAX_RANK + 1; }), "array.rank is 7");
  REFUSED(read_changed([](DrovesArray& a) { a.shape[0] = -1; }), "impossible size -1");
  REFUSED(read_changed([](DrovesArray& a) { a.shape[0] = a.shape[a.rank++] = INT64_C(1) << 32; }), "impossible size");
  REFUSED(read_changed([](DrovesArray& a) { a.device.kind = 2; }), "device.kind is 2");
  REFUSED(read_changed([](DrovesArray& a) { a.device = {DROVES_DEVICE_CUDA, -1}; }), "device.index is -1");

  REFUSED(droves_read(nullptr, values.data(), 2), "array is null");
  REFUSED(droves_read(&good, nullptr, 2), "values is null");
  REFUSED(droves_read(&good, values.data(), 1), "count is 1, but the array has 2");
  REFUSED(droves_write(&good, values.data(), 1), "count is 1, but the array has 2");
  for (const double value : {-1.0, 256.0, std::nan("")}) {
    values[1] = value;
    REFUSED(droves_write(&good, values.data(), 2), "from 0 to 255");
  }
  DrovesArray shorter = good;
  shorter.shape[0] = 1;
  REFUSED(droves_copy(&shorter, &good), "expected (1) of u8");
  REFUSED(droves_copy(nullptr, &good), "to is null");
}

TEST_CASE("a stream is chosen for the C++ API too") {
  ON_EACH_DEVICE(device);
  Twins twins(device);
  const DrovesDevice chosen = lend(twins.cxx.q()).device;
  void* const per_thread = reinterpret_cast<void*>(2);  // NOLINT(performance-no-int-to-ptr): cudaStreamPerThread
  OK(droves_set_stream(chosen, per_thread));
  void* current = &twins;
  OK(droves_current_stream(chosen, &current));
  CHECK(current == current_stream(twins.cxx.device()));
  if (device == "cuda") CHECK(current == per_thread);
  OK(droves_step(twins.c, 2));
  OK(droves_synchronize(twins.c));

  OK(droves_set_stream(chosen, nullptr));
  OK(droves_current_stream(chosen, &current));
  CHECK(current == nullptr);
  twins.cxx.step(2);
  CHECK(twins.agree());
  REFUSED(droves_set_stream({5, 0}, nullptr), "device.kind is 5");
}

}  // namespace droves::test
