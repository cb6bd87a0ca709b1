#include <algorithm>
#include <bit>
#include <cstdint>

#include "base/messages.hpp"
#include "base/names.hpp"
#include "base/numbers.hpp"
#include "formats/heights/heights.hpp"

namespace droves::scene {
namespace {

std::uint64_t bits_of(std::string_view bytes, bool is_big_endian) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bits = bits << 8U | static_cast<unsigned char>(bytes[is_big_endian ? i : bytes.size() - 1 - i]);
  }
  return bits;
}

/// `type` is NumPy's: the byte order, the kind and the size, as in `<f4`.
double number_of(std::string_view bytes, std::string_view type) {
  const std::uint64_t bits = bits_of(bytes, type[0] == '>');
  if (type[1] == 'u') return static_cast<double>(bits);
  const std::size_t unused = 64 - 8 * bytes.size();
  if (type[1] == 'i') return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
  return bytes.size() == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
}

/// What stands between the first `open` after a key of the header and the next `close`; empty if there is none.
std::string value_in(std::string_view header, const std::string& key, char open, char close) {
  const std::size_t found = header.find("'" + key + "':");
  const std::size_t start = found == std::string_view::npos ? found : header.find(open, found + key.size() + 2);
  if (start == std::string_view::npos) return "";
  return std::string(header.substr(start + 1, header.find(close, start + 1) - start - 1));
}

Heights heights_of_shape(std::string_view header, const std::string& subject) {
  const std::string shape = value_in(header, "shape", '(', ')');
  std::string spaced = shape;
  std::replace(spaced.begin(), spaced.end(), ',', ' ');
  const std::vector<std::string_view> sizes = split_at_spaces(spaced);
  if (sizes.size() != 2) refuse(subject, "its shape is " + quote("(" + shape + ")") + ", expected rows and columns");
  return sized_heights(parse_number(sizes[1]).value_or(0), parse_number(sizes[0]).value_or(0), subject);
}

}  // namespace

Heights read_npy(const std::string& bytes, const std::string& subject) {
  if (!bytes.starts_with("\x93NUMPY") || bytes.size() < 12) refuse(subject, "it is not a file from `numpy.save`");
  const std::string_view all = bytes;
  const std::size_t header_start = bytes[6] == 1 ? 10 : 12;
  const std::string_view header = all.substr(header_start, bits_of(all.substr(8, header_start - 8), false));
  const std::string_view data = all.substr(header_start + header.size());

  const std::string type = value_in(header, "descr", '\'', '\'');
  if (type.empty() || !contains({"f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"}, type.substr(1))) {
    refuse(subject, "its type is " + quote(type) + "; save it as float32, float64 or integers");
  }
  const std::size_t size = type[2] - '0';
  const bool by_columns = value_in(header, "fortran_order", ':', ',').find("True") != std::string::npos;
  Heights heights = heights_of_shape(header, subject);
  if (data.size() < size * heights.values.size()) refuse(subject, "it is damaged or cut short");
  for (int i = 0; i < heights.rows * heights.columns; ++i) {
    const int stored = by_columns ? i % heights.columns * heights.rows + i / heights.columns : i;
    heights.values[i] = number_of(data.substr(stored * size, size), type);
  }
  return heights;
}

}  // namespace droves::scene
