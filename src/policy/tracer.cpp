#include "policy/tracer.hpp"

#include <algorithm>

#include "droves/error.hpp"

namespace droves::policy {
namespace {

using onnx::describe;
using onnx::size_of;

constexpr std::int64_t most_work = std::int64_t{1} << 27;     // elements of all tensors together
constexpr std::int64_t most_columns = std::int64_t{1} << 19;  // of all values together

/// Whether `next` can be reached by the same operand as the element before it.
bool follows(const Element& before, const Element& next) {
  return next.value == before.value && (next.is_constant() || next.column == before.column + 1);
}

bool differ(const Element& a, const Element& b) {
  return a.value != b.value || a.column != b.column || a.number != b.number;
}

void point_at(Operand operand, Element* first, std::int64_t count) {
  for (int i = 0; i < count; ++i) first[i] = {0, operand.value, operand.first + i};
}

}  // namespace

bool Tensor::is_constant() const { return std::ranges::all_of(elements, &Element::is_constant); }

Tensor scalar(double number) { return {{}, {{number}}, false}; }

Shape common_shape(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return common_shape(b, a);
  Shape shape = a;
  for (std::size_t axis = 0; axis < b.size(); ++axis) {
    std::int64_t& length = shape[a.size() - b.size() + axis];
    if (length != 1 && b[axis] != 1 && length != b[axis]) {
      throw InputError("the shapes " + describe(a) + " and " + describe(b) + " do not fit together");
    }
    if (length == 1) length = b[axis];
  }
  return shape;
}

Tracer::Tracer(std::int64_t observation_size) { new_value(observation_size); }

void Tracer::spend(std::int64_t work) {
  work_ += work;
  if (work_ > most_work || columns_ > most_columns) throw InputError("the network is too large for a policy");
}

Tensor Tracer::make(const Shape& shape, bool is_whole) {
  spend(size_of(shape));
  return {shape, Elements(size_of(shape)), is_whole};
}

Tensor Tracer::constant(const onnx::Constant& constant) {
  Tensor tensor = make(constant.shape, constant.is_whole);
  if (tensor.elements.size() != constant.numbers.size()) throw InputError("a constant has no value");
  for (std::size_t i = 0; i < tensor.elements.size(); ++i) tensor.elements[i].number = constant.numbers[i];
  return tensor;
}

Tensor Tracer::observations(std::int64_t first, const Shape& shape) {
  Tensor tensor = make(shape);
  point_at({0, static_cast<int>(first)}, tensor.elements.data(), size_of(shape));
  return tensor;
}

Tensor Tracer::rearrange(const Tensor& source, const Shape& shape, const IndexMap& map) {
  Tensor result = make(shape, source.is_whole);
  Shape index;
  for (std::int64_t i = 0; i < std::ssize(result.elements); ++i) {
    index.resize(shape.size());
    std::int64_t rest = i;
    for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) index[axis] = rest % shape[axis];
    map(index);
    std::int64_t from = 0;
    for (std::size_t axis = 0; axis < source.shape.size(); ++axis) {
      if (index[axis] < 0 || index[axis] >= source.shape[axis]) {
        throw InputError("the index " + describe(index) + " is outside the shape " + describe(source.shape));
      }
      from = from * source.shape[axis] + index[axis];
    }
    result.elements[i] = source.elements[from];
  }
  return result;
}

Tensor Tracer::reshape(const Tensor& source, const Shape& shape) {
  Tensor result = make(shape, source.is_whole);
  if (result.elements.size() != source.elements.size()) {
    throw InputError("the shape " + describe(source.shape) + " of one world cannot become " + describe(shape) +
                     "; export with a batch of 1, or of any size");
  }
  result.elements = source.elements;
  return result;
}

Tensor Tracer::broadcast(const Tensor& source, const Shape& shape) {
  return rearrange(source, common_shape(source.shape, shape), [&](Shape& index) {
    index.erase(index.begin(), index.end() - std::ssize(source.shape));
    for (std::size_t axis = 0; axis < index.size(); ++axis) index[axis] *= source.shape[axis] != 1;
  });
}

Tensor Tracer::transpose(const Tensor& source, const Shape& axes) {
  Shape shape;
  for (std::int64_t axis = 0; axis < std::ssize(source.shape); ++axis) {
    if (axes.size() != source.shape.size() || std::ranges::count(axes, axis) != 1) {
      throw InputError(describe(axes) + " is no order of the axes of " + describe(source.shape));
    }
  }
  for (std::size_t axis = 0; axis < source.shape.size(); ++axis) shape.push_back(source.shape[axes[axis]]);
  Shape given;
  return rearrange(source, shape, [&](Shape& index) {
    given = index;
    for (std::size_t axis = 0; axis < given.size(); ++axis) index[axes[axis]] = given[axis];
  });
}

Tensor Tracer::apply(Operation operation, const Tensor& x, const Tensor& y) {
  Tensor result = broadcast(x, y.shape);
  const Tensor other = broadcast(y, x.shape);
  if (result.is_constant() && other.is_constant()) {
    with_function<double>(operation, [&](auto function) {
      for (std::size_t i = 0; i < other.elements.size(); ++i) {
        double& number = result.elements[i].number;
        number = function(number, other.elements[i].number);
        if (x.is_whole && y.is_whole) number = std::trunc(number);
      }
    });
    return result;
  }
  Operand first = operand_of(result.elements);
  Operand second = operand_of(other.elements);
  // The newer value may still be in a register.
  const bool commutes = operation == Operation::add || operation == Operation::multiply;
  if (commutes && second.value > first.value) std::swap(first, second);
  const int columns = static_cast<int>(result.elements.size());
  const Operand to = new_value(columns);
  network_.steps.emplace_back(Pass{columns, {{Operation::load, first}, {operation, second}, {Operation::store, to}}});
  point_at(to, result.elements.data(), columns);
  result.is_whole = false;
  return result;
}

Tensor Tracer::multiply(const Tensor& left, const Tensor& right, bool is_layer) {
  if (left.shape.empty() || right.shape.size() != 2 || left.shape.back() != right.shape[0] || right.elements.empty()) {
    throw InputError("the shapes " + describe(left.shape) + " and " + describe(right.shape) + " cannot be multiplied");
  }
  if (right.is_constant()) return multiply_by_constant(left, right, is_layer);
  if (!left.is_constant()) throw InputError("both factors depend on the observations, expected constant weights");
  return transpose(multiply_by_constant(transpose(right, {1, 0}), transpose(left, {1, 0}), is_layer), {1, 0});
}

Tensor Tracer::multiply_by_constant(const Tensor& left, const Tensor& right, bool is_layer) {
  const int inputs = static_cast<int>(right.shape[0]);
  const int outputs = static_cast<int>(right.shape[1]);
  Shape shape = left.shape;
  shape.back() = outputs;
  Tensor result = make(shape);
  const std::int64_t rows = std::ssize(left.elements) / inputs;
  if (outputs == 0) return result;
  if (left.is_constant()) {
    spend(std::ssize(result.elements) * inputs / 8);
    for (std::int64_t i = 0; i < std::ssize(result.elements); ++i) {
      for (int k = 0; k < inputs; ++k) {
        result.elements[i].number +=
            left.elements[i / outputs * inputs + k].number * right.elements[k * outputs + i % outputs].number;
      }
    }
    return result;
  }
  // Each row is padded as it is added.
  const int weights = static_cast<int>(network_.constants.size());
  for (auto row = right.elements.begin(); row != right.elements.end(); row += outputs) {
    add_constants({row, row + outputs});
  }
  for (std::int64_t row = 0; row < rows; ++row) {
    const auto first = left.elements.begin() + row * inputs;
    const Operand from = value_of({first, first + inputs});
    const Operand to = new_value(outputs);
    network_.steps.emplace_back(Product{from, to, inputs, outputs, weights, is_layer});
    point_at(to, &result.elements[row * outputs], outputs);
  }
  return result;
}

Tensor Tracer::multiply_picked(const Tensor& source, const std::vector<std::int64_t>& picks, const Tensor& weights) {
  const auto inputs = static_cast<int>(weights.shape[0]);
  const auto outputs = static_cast<int>(weights.shape[1]);
  const auto rows = static_cast<int>(std::ssize(picks) / inputs);
  Tensor table = make({rows, padded(inputs)});
  for (std::int64_t i = 0; i < std::ssize(table.elements); ++i) {
    const std::int64_t column = i % padded(inputs);
    table.elements[i].number = column < inputs ? static_cast<double>(picks[i / padded(inputs) * inputs + column]) : -1;
  }
  const Operand from = gather(value_of(source.elements), static_cast<int>(source.elements.size()), table.elements);

  const auto first_weight = static_cast<int>(network_.constants.size());
  for (auto row = weights.elements.begin(); row != weights.elements.end(); row += outputs)
    add_constants({row, row + outputs});
  for (int row = inputs; row < padded(inputs); ++row) add_constants(Elements(outputs));
  const Operand to = new_value(std::int64_t{rows} * padded(outputs));
  network_.steps.emplace_back(Product{from, to, padded(inputs), padded(outputs), first_weight, true, rows});
  Tensor result = make({rows, outputs});
  for (int row = 0; row < rows; ++row)
    point_at({to.value, row * padded(outputs)}, &result.elements[std::int64_t{row} * outputs], outputs);
  return result;
}

Tensor Tracer::packed(const Tensor& source) {
  Tensor result = reshape(source, source.shape);
  point_at(value_of(source.elements), result.elements.data(), std::ssize(result.elements));
  return result;
}

Operand Tracer::gather(Operand from, int inputs, const Elements& picks) {
  const Operand to = new_value(std::ssize(picks));
  network_.steps.emplace_back(Gather{from, to, inputs, static_cast<int>(picks.size()), add_constants(picks).first});
  return to;
}

Network Tracer::finish(const Tensor& actions, const Elements& remembered) {
  if (actions.elements.empty()) throw InputError("its output is empty");
  Elements outputs = actions.elements;
  outputs.insert(outputs.end(), remembered.begin(), remembered.end());
  network_.outputs = value_of(outputs);
  network_.action_size = static_cast<int>(actions.elements.size());
  network_.memory_size = static_cast<int>(remembered.size());
  return streamline(std::move(network_));
}

Operand Tracer::new_value(std::int64_t width) {
  columns_ += width;
  spend(width);
  network_.widths.push_back(static_cast<int>(width));
  return {static_cast<int>(network_.widths.size()) - 1};
}

Operand Tracer::add_constants(const Elements& elements) {
  std::vector<double>& constants = network_.constants;
  const int first = static_cast<int>(constants.size());
  const int count = padded(static_cast<int>(elements.size()));
  spend(count);
  for (const Element& element : elements) constants.push_back(element.number);
  constants.resize(first + count);
  return {Operand::constants, first};
}

Operand Tracer::operand_of(const Elements& elements) {
  const Element& first = elements.front();
  if (elements.size() > 1 && std::ranges::adjacent_find(elements, differ) == elements.end()) {
    Operand operand = operand_of({first});
    operand.repeated = true;
    return operand;
  }
  return std::ranges::all_of(elements, &Element::is_constant) ? add_constants(elements) : value_of(elements);
}

Operand Tracer::value_of(const Elements& elements) {
  const auto end_of_run = [&](auto start) {
    const auto last = std::adjacent_find(start, elements.end(), std::not_fn(follows));
    return last == elements.end() ? last : last + 1;
  };
  const Element& first = elements.front();
  if (!first.is_constant() && end_of_run(elements.begin()) == elements.end()) return {first.value, first.column};

  constexpr int most_copies = 16;
  int runs = 0;
  for (auto start = elements.begin(); start != elements.end() && runs <= most_copies; start = end_of_run(start)) ++runs;
  if (runs > most_copies && std::ranges::count(elements, first.value, &Element::value) == std::ssize(elements)) {
    Elements picks(elements.size());
    std::ranges::transform(elements, picks.begin(),
                           [](const Element& at) { return Element{static_cast<double>(at.column)}; });
    return gather({first.value}, network_.widths[first.value], picks);
  }

  const Operand joined = new_value(std::ssize(elements));
  for (auto start = elements.begin(); start != elements.end();) {
    const auto end = end_of_run(start);
    const Operand from = start->is_constant() ? add_constants({start, end}) : Operand{start->value, start->column};
    const Operand to{joined.value, static_cast<int>(start - elements.begin())};
    network_.steps.emplace_back(Pass{static_cast<int>(end - start), {{Operation::load, from}, {Operation::store, to}}});
    start = end;
  }
  return joined;
}

}  // namespace droves::policy
