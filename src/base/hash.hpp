#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace droves {

/// Tells apart data that differs by accident. Stored files depend on it, so it must never change.
class Hash {
 public:
  Hash& add(std::string_view bytes) {
    mix(bytes.size());
    for (; !bytes.empty(); bytes.remove_prefix(std::min(bytes.size(), sizeof(std::uint64_t)))) {
      std::uint64_t word = 0;
      std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof(word)));
      mix(word);
    }
    return *this;
  }

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  void mix(std::uint64_t word) {
    value_ = (value_ ^ word) * 0x9E3779B97F4A7C15U;
    value_ ^= value_ >> 29U;
  }

  std::uint64_t value_ = 1;
};

}  // namespace droves
