#include "policy/onnx_file.hpp"

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <protozero/pbf_reader.hpp>
#include <string_view>

#include "base/file.hpp"
#include "base/messages.hpp"
#include "base/numbers.hpp"
#include "droves/error.hpp"

// The numbers of the fields are those of onnx.proto.
namespace droves::policy::onnx {
namespace {

using Message = protozero::pbf_reader;
using Wire = protozero::pbf_wire_type;
using Entries = std::map<std::string, std::string>;

constexpr std::int64_t most_numbers = std::int64_t{1} << 25;
constexpr std::size_t most_axes = 16;
constexpr std::size_t most_mebibytes = 512;

// A field is matched together with its encoding, so one of the wrong kind is skipped and never misread.
constexpr std::uint32_t whole(std::uint32_t field) { return protozero::tag_and_type(field, Wire::varint); }
constexpr std::uint32_t bytes(std::uint32_t field) { return protozero::tag_and_type(field, Wire::length_delimited); }
constexpr std::uint32_t fixed32(std::uint32_t field) { return protozero::tag_and_type(field, Wire::fixed32); }
constexpr std::uint32_t fixed64(std::uint32_t field) { return protozero::tag_and_type(field, Wire::fixed64); }

std::string_view view_of(Message& message) {
  const protozero::data_view view = message.get_view();
  return {view.data(), view.size()};
}

/// The first message in this field; an empty one if there is none.
Message child(Message message, std::uint32_t field) {
  return message.next(field, Wire::length_delimited) ? message.get_message() : Message{};
}

std::string text_in(Message message, std::uint32_t field) {
  return message.next(field, Wire::length_delimited) ? message.get_string() : std::string{};
}

std::int64_t whole_in(Message message, std::uint32_t field) {
  return message.next(field, Wire::varint) ? message.get_int64() : 0;
}

void add_entry(Message entry, Entries& entries) { entries[text_in(entry, 1)] = text_in(entry, 2); }

/// Repeated numbers may come packed, or one by one.
template <class Number>
void add_wholes(Message& message, std::vector<Number>& list) {
  if (message.wire_type() == Wire::varint) return list.push_back(static_cast<Number>(message.get_int64()));
  for (const std::int64_t number : message.get_packed_int64()) list.push_back(static_cast<Number>(number));
}

void add_floats(Message& message, std::vector<double>& list) {
  if (message.wire_type() == Wire::fixed32) return list.push_back(message.get_float());
  for (const float number : message.get_packed_float()) list.push_back(number);
}

void add_doubles(Message& message, std::vector<double>& list) {
  if (message.wire_type() == Wire::fixed64) return list.push_back(message.get_double());
  for (const double number : message.get_packed_double()) list.push_back(number);
}

double from_half(Type type, std::uint16_t bits) {
  if (type == Type::bf16) return std::bit_cast<float>(std::uint32_t{bits} << 16);
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? range::infinity : std::nan("");
  return bits >> 15 ? -size : size;
}

template <class Stored>
std::vector<double> unpack_as(std::string_view raw) {
  static_assert(std::endian::native == std::endian::little);
  std::vector<Stored> stored(raw.size() / sizeof(Stored));
  if (!stored.empty()) std::memcpy(stored.data(), raw.data(), stored.size() * sizeof(Stored));
  return {stored.begin(), stored.end()};
}

/// Numbers of 16 bits stay as their bit patterns, which is how the other fields of a tensor have them.
std::vector<double> unpack(Type type, std::string_view raw) {
  switch (type) {
    case Type::f32:
      return unpack_as<float>(raw);
    case Type::f64:
      return unpack_as<double>(raw);
    case Type::f16:
    case Type::bf16:
      return unpack_as<std::uint16_t>(raw);
    case Type::i8:
      return unpack_as<std::int8_t>(raw);
    case Type::i32:
      return unpack_as<std::int32_t>(raw);
    case Type::i64:
      return unpack_as<std::int64_t>(raw);
    case Type::u8:
    case Type::boolean:
      return unpack_as<std::uint8_t>(raw);
  }
  throw InputError("its data type is number " + std::to_string(static_cast<int>(type)) + ", which is not supported");
}

std::size_t byte_count(const Entries& entries, const std::string& key, std::size_t otherwise) {
  if (!entries.contains(key)) return otherwise;
  const std::string& text = entries.at(key);
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc{} || end != text.data() + text.size()) {
    throw InputError("its " + key + " is " + quote(text) + ", expected a number of bytes");
  }
  return count;
}

Input read_input(Message message) {
  Input input{text_in(message, 1), {}};
  Message axes = child(child(child(message, 2), 1), 2);
  while (axes.next(1, Wire::length_delimited)) input.shape.push_back(whole_in(axes.get_message(), 1));
  for (std::int64_t& length : input.shape) length = std::max<std::int64_t>(length, 0);
  return input;
}

class Reader {
 public:
  explicit Reader(std::filesystem::path folder) : folder_(std::move(folder)) {}

  Model read(Message message) {
    while (message.next()) {
      switch (message.tag_and_type()) {
        case bytes(7):
          read_graph(message.get_message());
          break;
        case bytes(14):
          add_entry(message.get_message(), model_.metadata);
          break;
        default:
          message.skip();
      }
    }
    // Old exporters list the weights among the inputs.
    std::erase_if(model_.inputs, [&](const Input& input) { return model_.constants.contains(input.name); });
    if (model_.outputs.empty()) throw InputError("it is not an ONNX model, or its graph has no output");
    return std::move(model_);
  }

 private:
  void read_graph(Message message) {
    while (message.next()) {
      switch (message.tag_and_type()) {
        case bytes(1):
          model_.nodes.push_back(read_node(message.get_message()));
          break;
        case bytes(5): {
          const Message tensor = message.get_message();
          model_.constants[text_in(tensor, 8)] = read_constant(tensor);
          break;
        }
        case bytes(11):
          model_.inputs.push_back(read_input(message.get_message()));
          break;
        case bytes(12):
          model_.outputs.push_back(text_in(message.get_message(), 1));
          break;
        default:
          message.skip();
      }
    }
  }

  Node read_node(Message message) {
    Node node{text_in(message, 3), text_in(message, 4), {}, {}, {}};
    const std::string domain = text_in(message, 7);
    if (!domain.empty() && domain != "ai.onnx") node.type = domain + "." + node.type;
    while (message.next()) {
      switch (message.tag_and_type()) {
        case bytes(1):
          node.inputs.push_back(message.get_string());
          break;
        case bytes(2):
          node.outputs.push_back(message.get_string());
          break;
        case bytes(5): {
          const Message attribute = message.get_message();
          node.attributes[text_in(attribute, 1)] = read_attribute(attribute);
          break;
        }
        default:
          message.skip();
      }
    }
    return node;
  }

  Attribute read_attribute(Message message) {
    Attribute attribute{{}, text_in(message, 4)};
    Constant& value = attribute.value;
    while (message.next()) {
      switch (message.tag_and_type()) {
        case fixed32(2):
          value = {{}, {message.get_float()}, false};
          break;
        case whole(3):
          value = {{}, {static_cast<double>(message.get_int64())}, true};
          break;
        case bytes(5):
          value = read_constant(message.get_message());
          break;
        case bytes(9):
          attribute.texts.push_back(message.get_string());
          break;
        case fixed32(7):
        case bytes(7):
          add_floats(message, value.numbers);
          value.shape = {std::ssize(value.numbers)};
          break;
        case whole(8):
        case bytes(8):
          add_wholes(message, value.numbers);
          value.shape = {std::ssize(value.numbers)};
          value.is_whole = true;
          break;
        default:
          message.skip();
      }
    }
    return attribute;
  }

  Constant read_constant(Message message) {
    try {
      const auto type = static_cast<Type>(whole_in(message, 2));
      Constant constant = read_fields(message, type);
      if (type == Type::f16 || type == Type::bf16) {
        for (double& number : constant.numbers) {
          if (!(number >= 0 && number <= 0xffff)) throw InputError("it has a number of more than 16 bits");
          number = from_half(type, static_cast<std::uint16_t>(number));
        }
      }
      if (size_of(constant.shape) != std::ssize(constant.numbers)) {
        throw InputError("it has " + std::to_string(constant.numbers.size()) + " numbers, but the shape " +
                         describe(constant.shape));
      }
      numbers_ += std::ssize(constant.numbers);
      if (numbers_ > most_numbers) throw InputError("the policy has over " + std::to_string(most_numbers) + " weights");
      return constant;
    } catch (const InputError& error) {
      refuse("tensor " + quote(text_in(message, 8)), error.what());
    }
  }

  Constant read_fields(Message message, Type type) {
    Constant constant{{}, {}, !is_floating(type)};
    Entries external;
    while (message.next()) {
      switch (message.tag_and_type()) {
        case whole(1):
        case bytes(1):
          add_wholes(message, constant.shape);
          break;
        case fixed32(4):
        case bytes(4):
          add_floats(message, constant.numbers);
          break;
        case whole(5):
        case bytes(5):
        case whole(7):
        case bytes(7):
          add_wholes(message, constant.numbers);
          break;
        case bytes(9):
          constant.numbers = unpack(type, view_of(message));
          break;
        case fixed64(10):
        case bytes(10):
          add_doubles(message, constant.numbers);
          break;
        case bytes(13):
          add_entry(message.get_message(), external);
          break;
        default:
          message.skip();
      }
    }
    if (external.contains("location") && constant.numbers.empty()) {
      constant.numbers = unpack(type, external_bytes(external));
    }
    return constant;
  }

  std::string_view external_bytes(const Entries& entries) {
    const auto location = std::filesystem::path(entries.at("location")).lexically_normal();
    if (location.empty() || location.is_absolute() || *location.begin() == "..") {
      throw InputError("its data is in " + quote(location.string()) + ", expected a file in the policy's folder");
    }
    const std::filesystem::path file = folder_ / location;
    if (!data_.contains(file)) {
      data_[file] = read_file(file, {}, most_mebibytes);
      model_.data_files.push_back(file);
    }
    const std::string_view data = data_.at(file);
    const std::size_t offset = byte_count(entries, "offset", 0);
    const std::size_t length = byte_count(entries, "length", data.size() - offset);
    if (offset > data.size() || length > data.size() - offset) {
      throw InputError("its data lies past the end of " + file.string());
    }
    return data.substr(offset, length);
  }

  std::filesystem::path folder_;
  std::map<std::filesystem::path, std::string> data_;
  std::int64_t numbers_ = 0;
  Model model_;
};

}  // namespace

Model read_model(const std::filesystem::path& file, const std::string& place) {
  const std::string content = read_file(file, place, most_mebibytes);
  if (content.starts_with("PK\3\4")) {
    refuse(file.string(), "it is a ZIP archive, such as a PyTorch checkpoint; export the policy to ONNX");
  }
  if (content.starts_with("version https://git-lfs")) {
    refuse(file.string(), "it is a Git LFS pointer; fetch the file with `git lfs pull`");
  }
  try {
    return Reader(file.parent_path()).read(Message(content));
  } catch (const protozero::exception&) {
    refuse(file.string(), "it is not an ONNX model, or is cut short or damaged");
  } catch (const InputError& error) {
    refuse(file.string(), error.what());
  }
}

std::int64_t size_of(const Shape& shape) {
  if (shape.size() > most_axes) throw InputError("a tensor has " + std::to_string(shape.size()) + " axes");
  std::int64_t bound = 1;  // counts an empty axis as 1, so that it does not hide absurd ones
  std::int64_t size = 1;
  for (const std::int64_t length : shape) {
    if (length < 0 || length > most_numbers / bound) {
      throw InputError("the shape " + describe(shape) + " is negative or too large");
    }
    bound *= std::max<std::int64_t>(length, 1);
    size *= length;
  }
  return size;
}

std::string describe(const Shape& shape) {
  std::string text;
  for (const std::int64_t length : shape) text += (text.empty() ? "" : ", ") + std::to_string(length);
  return "[" + text + "]";
}

}  // namespace droves::policy::onnx
