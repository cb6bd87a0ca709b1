#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backend/memory.hpp"
#include "droves/state.hpp"
#include "kernels/episode/copy.hpp"
#include "simulator/state_records.hpp"

namespace droves {

/// How users see an array of T. Records count as words.
template <class T>
inline constexpr DataType data_type_of = std::is_same_v<T, float>    ? DataType::f32
                                         : std::is_same_v<T, double> ? DataType::f64
                                         : sizeof(T) == 1            ? DataType::u8
                                                                     : DataType::u32;

/// Owns a batch's memory on its device, and knows which of it makes up a world's state.
class Storage {
 public:
  Storage(Device device, std::int64_t worlds) : device_(device), worlds_(worlds) {}

  template <class T>
  kernels::Table<T> upload(const std::vector<T>& entries) {
    if (entries.empty()) return {};
    const void* memory = memory_.emplace_back(backend::allocate(device_, entries.size() * sizeof(T))).get();
    const kernels::Table<T> table{static_cast<const T*>(memory), static_cast<int>(entries.size())};
    overwrite(table, entries);
    return table;
  }

  /// With as many entries. It comes after the work that is queued.
  template <class T>
  void overwrite(kernels::Table<T> table, const std::vector<T>& entries) const {
    if (entries.empty()) return;
    backend::copy(const_cast<T*>(table.data), device_, entries.data(), {}, table.size * sizeof(T));
  }

  /// Zeros with these axes for each world, which are no part of its state.
  Array reserve(DataType type, Array::Shape axes) {
    axes.insert(axes.begin(), worlds_);
    Array array = arrays_.emplace_back(Array::zeros(type, std::move(axes), device_));
    bytes_per_world_ += array.bytes() / worlds_;
    return array;
  }

  /// The same, with `data` pointed to them.
  template <class T>
  Array reserve(T*& data, Array::Shape axes) {
    if constexpr (!std::is_arithmetic_v<T>) {
      constexpr std::size_t bytes = sizeof(T);
      axes.push_back(bytes / sizeof(std::uint32_t));
    }
    Array array = reserve(data_type_of<T>, std::move(axes));
    data = static_cast<T*>(array.data());
    return array;
  }

  /// The same for a part of its state. Saved files know it by this name, which state_records.cpp must list.
  template <class T>
  Array keep(std::string name, T*& data, Array::Shape axes) {
    static_assert(sizeof(T) % sizeof(std::uint32_t) == 0);
    expect_listed(name, typeid(T));
    Array array = reserve(data, std::move(axes));
    const auto words = static_cast<int>(array.bytes() / worlds_ / sizeof(std::uint32_t));
    const int first = places_.empty() ? 0 : places_.back().first_word + places_.back().words;
    parts_.push_back({std::move(name), words});
    places_.push_back({static_cast<std::uint32_t*>(array.data()), words, first});
    return array;
  }

  /// Keeps an array alive for as long as the batch.
  void hold(const Array& array) { arrays_.push_back(array); }

  [[nodiscard]] std::size_t bytes_per_world() const { return bytes_per_world_; }
  [[nodiscard]] const std::vector<State::Part>& parts() const { return parts_; }
  /// Where those parts are, on the device.
  kernels::Table<kernels::StatePart> places() {
    if (uploaded_places_.size != std::ssize(places_)) uploaded_places_ = upload(places_);
    return uploaded_places_;
  }

 private:
  Device device_;
  std::int64_t worlds_;
  std::size_t bytes_per_world_ = 0;
  std::vector<std::shared_ptr<void>> memory_;
  std::vector<Array> arrays_;
  std::vector<State::Part> parts_;
  std::vector<kernels::StatePart> places_;
  kernels::Table<kernels::StatePart> uploaded_places_;
};

}  // namespace droves
