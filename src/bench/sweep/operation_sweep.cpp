#include "bench/sweep/recipes.hpp"
#include "stoker/linalg.hpp"
#include "support/error.hpp"

namespace stoker::bench {
namespace {

std::vector<Shape> shapes_for(Form form, Sizes sizes) {
  const bool full = sizes == Sizes::full;
  std::vector<Shape> shapes;
  if (form == Form::any || form == Form::flat) {
    for (int power = 12; power <= 28; power += full ? 1 : 2) shapes.emplace_back(1 << power);
  } else if (form == Form::rows) {
    for (int n = 256; n < 6272; n += full ? 128 : std::min(n, 1024)) shapes.emplace_back(4096, n);
    // The last step would end too near the last size.
    if (!full) shapes.erase(shapes.end() - 1);
    shapes.emplace_back(4096, 6272);
  } else {
    for (int n = 256; n <= 8192; n += full ? 128 : n)
      shapes.push_back(form == Form::matrix ? Shape{n, n} : Shape{n, n, n});
  }
  return shapes;
}

// One size stands for a square or a cube.
Shape with_all_axes(const Operation& operation, const Shape& shape) {
  const Form form = form_of(operation);
  const std::size_t rank = form == Form::product ? 3 : form == Form::matrix ? 2 : 1;
  if (shape.size() == 1) return std::vector(rank, shape[0]);
  const bool takes_any = form == Form::any || form == Form::rows;
  if (shape.size() == rank || (takes_any && !shape.empty())) return shape;
  bad_input("bench: {} cannot have the shape {}; give {}", operation.name, to_string(shape),
            rank == 3   ? "MxKxN, or N"
            : rank == 2 ? "MxN, or N"
                        : "one size");
}

}  // namespace

Sweep operation_sweep(std::string_view name, std::optional<DType> dtype, Sizes sizes) {
  const Operation& row = operation(name);
  const bool takes_floats = !row.is_elementwise() || !row.float_code.empty();

  const DType type = dtype.value_or(takes_floats ? DType::float32 : DType::int32);
  Contender builtin{"stoker", Invocation(row, type)};
  if (form_of(row) == Form::product)
    builtin.path = [](Inputs in) { return std::string(matmul_path(in[0], in[1])); };
  return {.name = std::string(row.name),
          .dtype = type,
          .shapes = shapes_for(form_of(row), sizes),
          .problem =
              [&row, type](const Device& device, const Shape& shape) {
                const Shape whole = with_all_axes(row, shape);
                Problem problem = problem_for(device, row, type, whole);
                problem.shape = whole;
                return problem;
              },
          .contenders = {std::move(builtin)}};
}

}  // namespace stoker::bench
