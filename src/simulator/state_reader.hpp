#pragma once

#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

#include "droves/error.hpp"

namespace droves {

/// Takes the bytes of a saved state from the front. Its refusals name the file.
class StateReader {
 public:
  /// Of worlds, fields, and words in a world.
  static constexpr std::uint64_t most_count = std::numeric_limits<int>::max();

  StateReader(std::string_view bytes, std::string file) : whole_(bytes), rest_(bytes), file_(std::move(file)) {}

  [[noreturn]] void refuse(const std::string& cause) const { throw InputError(file_ + ": " + cause); }
  void expect_intact(bool is_intact) const {
    if (!is_intact) refuse("the saved state is damaged");
  }
  [[nodiscard]] std::string_view taken() const { return whole_.substr(0, whole_.size() - rest_.size()); }

  std::string_view take(std::uint64_t count, std::uint64_t size = 1) {
    if (size > 0 && count > rest_.size() / size) refuse("the saved state is cut short");
    const std::string_view bytes = rest_.substr(0, count * size);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }

  std::uint64_t number(std::uint64_t most = ~std::uint64_t{0}) {
    std::uint64_t value = 0;
    std::memcpy(&value, take(sizeof(value)).data(), sizeof(value));
    expect_intact(value <= most);
    return value;
  }

  /// A length, and then so many bytes.
  std::string_view text() { return take(number()); }

  /// The file must end with this checksum.
  void finish(std::uint64_t checksum) { expect_intact(number() == checksum && rest_.empty()); }

 private:
  std::string_view whole_;
  std::string_view rest_;
  std::string file_;
};

}  // namespace droves
