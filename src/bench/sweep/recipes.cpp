// A new element-wise row of the table needs no line here to be swept.

#include "bench/sweep/recipes.hpp"

#include "bench/sweep/arrays.hpp"
#include "bench/sweep/references.hpp"
#include "support/text.hpp"

namespace stoker::bench {
namespace {

constexpr int fill_value = 1;

using Formula = std::function<double(HostInputs in, std::size_t index)>;

class Recipe {
 public:
  Recipe(const Operation& operation, DType dtype, const Shape& shape)
      : operation_(operation), dtype_(dtype), shape_(shape), count_(count_of(shape)) {}

  Problem problem(const Device& device) const {
    if (is("add")) return add();
    if (is("matmul")) return matmul();
    if (is("softmax log_softmax")) return softmax();
    if (operation_.is_elementwise()) return elementwise(device);
    if (operation_.run_fused != nullptr || is("contains")) return reduction();
    if (is("zeros ones full fill clear arange eye uniform normal")) return making();
    if (is("copy transpose matrix_transpose take concatenate")) return moving();
    if (is("extract compress flatnonzero nonzero")) return selection();
    if (is("cumsum sort argsort")) return along_rows();
    if (is("scatter_add"))
      return {.inputs = {values(), indices(), values()},
              .output = values(),
              .flops = count_,
              .check = check_scatter_add};
    fail(ErrorCode::unsupported, "bench: {} has no recipe for its inputs", operation_.name);
  }

 private:
  bool is(std::string_view names) const { return has_item(names, operation_.name); }

  // Positive, so that roots, logarithms and quotients are all defined.
  ArraySpec values() const {
    if (dtype_ == DType::boolean) return mask();
    return is_float(dtype_) ? ArraySpec{shape_, dtype_} : ArraySpec{shape_, dtype_, 1, 100};
  }
  ArraySpec values(double low, double high) const {
    return is_float(dtype_) ? ArraySpec{shape_, dtype_, low, high} : values();
  }
  ArraySpec constant(double value) const { return {shape_, dtype_, value, value}; }
  ArraySpec mask() const { return {shape_, DType::boolean, 0, 2}; }
  ArraySpec indices() const { return {shape_, DType::int64, 0, count_}; }

  // Near 1, so that the product stays in range, or else only signs.
  ArraySpec factors() const {
    const auto length = static_cast<double>(shape_[shape_.size() - 1]);
    if (is_float(dtype_) && length <= longest_rounded_product)
      return values(1 - 0.5 / std::sqrt(length), 1 + 0.5 / std::sqrt(length));
    return is_float(dtype_) || is_signed_integer(dtype_) ? ArraySpec{shape_, dtype_, -1, 3, 2}
                                                         : constant(1);
  }

  static auto each_is(Formula formula, double tolerance = 0) {
    return [formula = std::move(formula), tolerance](HostInputs in, const HostArray& result) {
      return check_elements(result, tolerance,
                            [&](std::size_t index) { return Expected{formula(in, index)}; });
    };
  }

  // For a result whose type or shape only the operation knows.
  auto by_running() const {
    return [run = Invocation(operation_, dtype_)](Inputs inputs) { return run(inputs, {}); };
  }

  Problem add() const {
    const Formula sum = [](HostInputs in, std::size_t i) { return in[0][i] + in[1][i]; };
    return {.inputs = {values(), values()},
            .output = values(),
            .flops = count_,
            .check = each_is(sum, ulps(0.5, dtype_))};
  }

  Problem matmul() const {
    Problem problem{.inputs = {values(-1, 1), values(-1, 1)},
                    .output = {{shape_[0], shape_[2]}, dtype_},
                    .flops = 2 * count_,
                    .rate_in_flops = true,
                    .check = check_matmul};
    problem.inputs[0].shape = {shape_[0], shape_[1]};
    problem.inputs[1].shape = {shape_[1], shape_[2]};
    return problem;
  }

  Problem softmax() const {
    // A maximum, a difference, an exponential, a sum and a product.
    return {.inputs = {values(-4, 4)},
            .output = values(),
            .flops = 5 * count_,
            .check = [logarithm = is("log_softmax")](HostInputs in, const HostArray& result) {
              return check_softmax(in[0], result, logarithm);
            }};
  }

  Problem elementwise(const Device& device) const {
    Problem problem{.inputs = {operation_.arity, is("acosh") ? values(1, 2) : values()},
                    .output = values(),
                    .make_output = by_running(),
                    .flops = count_};
    if (operation_.type_rule == TypeRule::choice) problem.inputs[0] = mask();
    problem.check = [device, &operation = operation_, run = Invocation(operation_, dtype_)](
                        HostInputs in, const HostArray& result) {
      return check_by_second_kernel(device, operation, run.options(), in, result);
    };
    return problem;
  }

  Problem reduction() const {
    Problem problem{.inputs = {values(-1, 1)}, .make_output = by_running(), .flops = count_};
    // These stop at the first element that decides, so none does.
    if (is("any all contains")) problem.inputs = {constant(is("all") ? 1 : 0)};
    if (is("prod")) problem.inputs = {factors()};
    problem.check = [name = operation_.name](HostInputs in, const HostArray& result) {
      return check_reduction(name, in[0], result);
    };
    if (is("contains")) problem.check = each_is([](HostInputs, std::size_t) { return 0; });
    return problem;
  }

  Problem making() const {
    Problem problem{.output = values(), .bytes = bytes_of(values())};
    if (is("fill clear")) problem.inputs = {values()};
    const double value = is("zeros clear") ? 0 : is("ones") ? 1 : fill_value;
    problem.check = each_is([value](HostInputs, std::size_t) { return value; });
    if (is("arange")) {
      problem.check = each_is([](HostInputs, std::size_t i) { return static_cast<double>(i); },
                              ulps(1, dtype_));
    } else if (is("eye")) {
      problem.check =
          each_is([n = shape_[1]](HostInputs, std::size_t i) { return i / n == i % n; });
    } else if (is("uniform normal")) {
      problem.check = [normal = is("normal")](HostInputs, const HostArray& result) {
        return check_distribution(result, normal ? 0 : 0.5, normal ? 1 : 1.0 / 12);
      };
    }
    return problem;
  }

  Problem moving() const {
    Problem problem{.inputs = {values()}, .output = values()};
    const std::size_t n = shape_[0];
    Formula formula = [](HostInputs in, std::size_t i) { return in[0][i]; };
    if (is("take")) {
      problem.inputs.push_back(indices());
      formula = [](HostInputs in, std::size_t i) {
        return in[0][static_cast<std::size_t>(in[1][i])];
      };
    } else if (is("concatenate")) {
      problem.inputs.push_back(values());
      problem.output.shape = {2 * n};
      formula = [n](HostInputs in, std::size_t i) { return in[i / n][i % n]; };
    } else if (!is("copy")) {
      problem.output.shape = {shape_[1], n};
      formula = [n, m = shape_[1]](HostInputs in, std::size_t i) {
        return in[0][i % n * m + i / n];
      };
    }
    problem.check = each_is(formula);
    return problem;
  }

  Problem selection() const {
    const bool of_values = operation_.arity == 2;
    Problem problem{.inputs = {mask(), values()},
                    .output = of_values ? values() : indices(),
                    .make_output = by_running()};
    if (!of_values) problem.inputs = {{shape_, dtype_, 0, 2, 1}};
    problem.check = [of_values](HostInputs in, const HostArray& result) {
      return check_selection(in[0], of_values ? &in[1] : nullptr, result);
    };
    return problem;
  }

  Problem along_rows() const {
    const auto check = is("sort") ? check_sort : is("argsort") ? check_argsort : check_cumsum;
    return {
        .inputs = {values(-1, 1)},
        .output = is("argsort") ? indices() : values(),
        .make_output = by_running(),
        .check = [check](HostInputs in, const HostArray& result) { return check(in[0], result); }};
  }

  const Operation& operation_;
  DType dtype_;
  Shape shape_;
  double count_;
};

}  // namespace

Form form_of(const Operation& operation) {
  const auto is = [&](std::string_view names) { return has_item(names, operation.name); };
  if (is("matmul")) return Form::product;
  if (is("softmax log_softmax")) return Form::rows;
  if (is("transpose matrix_transpose eye")) return Form::matrix;
  if (is("arange take scatter_add concatenate extract compress flatnonzero nonzero"))
    return Form::flat;
  return Form::any;
}

Problem problem_for(const Device& device, const Operation& operation, DType dtype,
                    const Shape& shape) {
  return Recipe(operation, dtype, shape).problem(device);
}

Invocation::Invocation(const Operation& operation, DType dtype) : operation_(&operation) {
  const auto is = [&](std::string_view names) { return has_item(names, operation.name); };
  if (operation.takes("axis") && form_of(operation) != Form::matrix) options_.axis = -1;
  if (is("astype")) options_.dtype = dtype == DType::float16 ? DType::float32 : DType::float16;
  if (is("arange")) options_.dtype = dtype;
  if (operation.takes("seed")) options_.seed = 0;
  if (is("full fill contains")) scalar_ = fill_value;
}

Array Invocation::operator()(Inputs inputs, const Array& out) const {
  std::vector<Operand> operands(inputs.begin(), inputs.end());
  if (scalar_) operands.emplace_back(*scalar_);
  // What is left is arange and eye, whose operands are the sizes of the result.
  if (operands.size() < operation_->arity) operands.assign(out.shape().begin(), out.shape().end());
  Options options = options_;
  options.out = out;
  return operation_->apply(operands, options);
}

}  // namespace stoker::bench
