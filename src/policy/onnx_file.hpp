#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

// What an ONNX file says, with no meaning given to its operators.
namespace droves::policy::onnx {

using Shape = std::vector<std::int64_t>;

/// The values of TensorProto.DataType that can be read.
enum class Type { f32 = 1, u8 = 2, i8 = 3, i32 = 6, i64 = 7, boolean = 9, f16 = 10, f64 = 11, bf16 = 16 };

inline bool is_floating(Type type) {
  return type == Type::f32 || type == Type::f16 || type == Type::f64 || type == Type::bf16;
}

struct Constant {
  Shape shape;
  std::vector<double> numbers;  ///< as many as the shape has
  bool is_whole = false;        ///< of an integer type
};

struct Attribute {
  Constant value;  ///< a number, a list or a tensor
  std::string text;
  std::vector<std::string> texts{};
};

struct Node {
  std::string name;
  std::string type;  ///< with its domain in front, unless that is the standard one
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::map<std::string, Attribute> attributes;
};

struct Input {
  std::string name;
  Shape shape;  ///< 0 for an axis of any length
};

struct Model {
  std::vector<Input> inputs;
  std::vector<std::string> outputs;
  std::vector<Node> nodes;
  std::map<std::string, Constant> constants;
  std::map<std::string, std::string> metadata;
  std::vector<std::filesystem::path> data_files;  ///< that hold its weights
};

/// `place` is where the file was asked for. Throws InputError.
Model read_model(const std::filesystem::path& file, const std::string& place);

/// The number of elements. Throws InputError if it is negative, or more than a policy may have.
std::int64_t size_of(const Shape& shape);
/// As in `[1, 48]`.
std::string describe(const Shape& shape);

}  // namespace droves::policy::onnx
