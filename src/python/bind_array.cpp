#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <utility>

#include "droves/array.hpp"
#include "droves/error.hpp"
#include "droves/stream.hpp"
#include "python/bindings.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace droves::python {
namespace {

struct ElementType {
  DataType ours;
  nb::dlpack::dtype theirs;
  const char* name;
};

// Status words cross as int32, for which PyTorch has far more operations than for uint32.
constexpr std::array element_types{
    ElementType{DataType::f32, nb::dtype<float>(), "float32"},
    ElementType{DataType::f64, nb::dtype<double>(), "float64"},
    ElementType{DataType::u32, nb::dtype<std::int32_t>(), "int32"},
    ElementType{DataType::u8, nb::dtype<bool>(), "bool"},
    ElementType{DataType::i32, nb::dtype<std::int32_t>(), "int32"},
    ElementType{DataType::byte, nb::dtype<std::uint8_t>(), "uint8"},
};

const ElementType& element_type(const Array& array) {
  return *std::ranges::find(element_types, array.type(), &ElementType::ours);
}

std::pair<int, int> dlpack_device(const Array& array) {
  if (array.device().kind == Device::Kind::cpu) return {nb::device::cpu::value, 0};
  return {nb::device::cuda::value, array.device().index};
}

nb::capsule keep_alive(const Array& array) {
  return {new Array(array), [](void* view) noexcept { delete static_cast<Array*>(view); }};
}

/// An object with `__dlpack__`, and on the host the buffer protocol, that keeps the array's memory alive.
nb::ndarray<nb::array_api> lend(const Array& array) {
  const std::vector<std::size_t> shape(array.shape().begin(), array.shape().end());
  const auto [device_type, device_index] = dlpack_device(array);
  return {array.data(), shape.size(), shape.data(), keep_alive(array), nullptr, element_type(array).theirs,
          device_type,  device_index};
}

template <class Foreign>
Device device_of(const Foreign& foreign) {
  if (foreign.device_type() == nb::device::cpu::value) return {};
  if (foreign.device_type() == nb::device::cuda::value) return {Device::Kind::cuda, foreign.device_id()};
  throw InputError("expected an array on the CPU or a CUDA device");
}

const ElementType& element_type(nb::dlpack::dtype theirs) {
  const auto* const type = std::ranges::find(element_types, theirs, &ElementType::theirs);
  if (type == element_types.end()) throw InputError("expected an array of float32, float64, int32, uint8 or bool");
  return *type;
}

/// A view of another library's array or DLPack capsule, which keeps that memory alive.
template <class Foreign>
Array borrow_as(nb::handle source, const char* refusal) {
  const auto foreign = std::make_shared<Foreign>();
  if (source.is_none() || !nb::try_cast(source, *foreign, /*convert=*/false)) throw InputError(refusal);
  const DataType type = element_type(foreign->dtype()).ours;

  Array::Shape shape(foreign->shape_ptr(), foreign->shape_ptr() + foreign->ndim());
  if (shape.empty()) shape = {1};  // our arrays have at least one axis, and a scalar broadcasts the same with it
  std::shared_ptr<void> data(foreign, const_cast<void*>(static_cast<const void*>(foreign->data())));
  return {std::move(data), type, std::move(shape), device_of(*foreign)};
}

Array borrow(nb::handle source, bool writable) {
  if (writable) return borrow_as<nb::ndarray<nb::c_contig>>(source, "expected a writable, contiguous array");
  return borrow_as<nb::ndarray<nb::c_contig, nb::ro>>(source, "expected a contiguous array");
}

/// A copy on the host of an array with any strides. It copies all from the lowest element to the highest, and keeps
/// the strides.
nb::ndarray<nb::numpy> copy_to_numpy(nb::handle source) {
  nb::ndarray<nb::ro> foreign;
  if (source.is_none() || !nb::try_cast(source, foreign, /*convert=*/false)) throw InputError("expected an array");
  const std::vector<std::size_t> shape(foreign.shape_ptr(), foreign.shape_ptr() + foreign.ndim());
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  for (std::size_t axis = 0; axis < shape.size() && foreign.size() > 0; ++axis) {
    const std::int64_t reach = foreign.stride(axis) * (foreign.shape_ptr()[axis] - 1);
    (reach < 0 ? lowest : highest) += reach;
  }
  const std::int64_t offset = lowest * static_cast<std::int64_t>(foreign.itemsize());
  const std::shared_ptr<void> start(const_cast<char*>(static_cast<const char*>(foreign.data())) + offset, [](void*) {});
  const Array span(start, element_type(foreign.dtype()).ours, {foreign.size() > 0 ? highest - lowest + 1 : 0},
                   device_of(foreign));
  const Array copy = span.copy_to(Device{});
  return {static_cast<char*>(copy.data()) - offset,
          shape.size(),
          shape.data(),
          keep_alive(copy),
          foreign.stride_ptr(),
          foreign.dtype()};
}

/// A new array like this one, with other axes after the first.
Array zeros_with(const Array& like, Array::Shape axes) {
  axes.insert(axes.begin(), like.shape().front());
  return Array::zeros(like.type(), std::move(axes), like.device());
}

}  // namespace

void bind_array(nb::module_& module) {
  module.def("set_stream", [](int gpu, std::uintptr_t stream, std::uintptr_t earlier) {
    if (stream == earlier) return set_stream({Device::Kind::cuda, gpu}, std::bit_cast<Stream>(stream));
    set_stream_after({Device::Kind::cuda, gpu}, std::bit_cast<Stream>(stream), std::bit_cast<Stream>(earlier));
  });
  module.def("current_stream", [](int gpu) {
    return std::bit_cast<std::uintptr_t>(current_stream({Device::Kind::cuda, gpu}));
  });
  module.def("copy_to_numpy", &copy_to_numpy, "source"_a.none());
  nb::class_<Array>(module, "Array")
      .def_static("borrow", &borrow, "source"_a.none(), "writable"_a)
      .def("lend", &lend)
      .def("rows", &Array::rows, "first"_a, "count"_a)
      .def("zeros_with", &zeros_with, "axes"_a)
      .def_prop_ro("shape", &Array::shape)
      .def_prop_ro("dtype", [](const Array& array) { return element_type(array).name; })
      .def_prop_ro("dlpack_device", &dlpack_device)
      .def_prop_ro("address", [](const Array& array) { return reinterpret_cast<std::uintptr_t>(array.data()); })
      .def(
          "copy", [](const Array& array) { return array.copy_to(array.device()); }, without_gil)
      .def(
          "copy_to_host", [](const Array& array) { return array.copy_to(Device{}); }, without_gil)
      .def("copy_from", &Array::copy_from, "source"_a, without_gil);
}

}  // namespace droves::python
