#include <algorithm>
#include <charconv>

#include "base/messages.hpp"
#include "formats/heights/heights.hpp"

namespace droves::scene {
namespace {

/// Takes the next number from `rest`, after any blanks and comments.
unsigned take_number(std::string_view& rest, const std::string& subject) {
  const auto skip_to = [&](std::size_t position) { rest.remove_prefix(std::min(position, rest.size())); };
  for (skip_to(rest.find_first_not_of(" \t\r\n")); rest.starts_with('#'); skip_to(rest.find_first_not_of(" \t\r\n"))) {
    skip_to(rest.find_first_of("\r\n"));
  }
  unsigned number = 0;
  const auto [stop, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
  if (error != std::errc()) refuse(subject, "it is damaged or cut short");
  skip_to(stop - rest.data());
  return number;
}

unsigned take_binary(std::string_view& rest, std::size_t size, const std::string& subject) {
  if (rest.size() < size) refuse(subject, "it is damaged or cut short");
  unsigned number = 0;
  for (const char byte : rest.substr(0, size)) number = number << 8U | static_cast<unsigned char>(byte);
  rest.remove_prefix(size);
  return number;
}

}  // namespace

Heights read_pgm(const std::string& bytes, const std::string& subject) {
  const bool is_binary = bytes.starts_with("P5");
  if (!is_binary && !bytes.starts_with("P2")) refuse(subject, "it is not a PGM image, which starts with P2 or P5");
  std::string_view rest = std::string_view(bytes).substr(2);
  const unsigned columns = take_number(rest, subject);
  const unsigned rows = take_number(rest, subject);
  const unsigned white = take_number(rest, subject);
  if (white == 0 || white > 65535) refuse(subject, "its white is " + std::to_string(white) + ", expected 1 to 65535");
  if (is_binary) take_binary(rest, 1, subject);  // the blank that ends the header

  Heights heights = sized_heights(columns, rows, subject);
  for (double& value : heights.values) {
    const unsigned grey = is_binary ? take_binary(rest, white > 255 ? 2 : 1, subject) : take_number(rest, subject);
    if (grey > white) refuse(subject, "a pixel is brighter than the white in its header");
    value = static_cast<double>(grey) / white;
  }
  return heights;
}

}  // namespace droves::scene
