#include "ops/reduce/engine.hpp"

#include "ops/reduce/sum_types.hpp"
#include "ops/shapes.hpp"
#include "ops/types.hpp"
#include "support/numbers.hpp"

namespace stoker::ops {
namespace {

/// How values are accumulated: as `part` for a block of steps, and blocks as `total`.
struct Accumulators {
  DType part;
  DType total;
  /// A float sum's error grows with it, and it must not overflow a narrow `part`.
  std::size_t block;
};

Accumulators accumulators_for(Kind kind, DType value) {
  if (kind >= Kind::least) {
    const DType type = is_half(value) ? DType::float32 : value;
    return {type, type, kind >= Kind::first_least || !is_float(value) ? 64U : 16U};
  }
  if (kind == Kind::moments) return {DType::float64, DType::float64, 64};
  const DType total = term_type(value);
  if (kind == Kind::product || is_float(value) || size_of(value) > 2) return {total, total, 16};
  return {value == DType::boolean ? DType::uint8 : DType::int32, total, 128};
}

class Reducer {
 public:
  Reducer(const ReductionInput& input, const Reduction& reduction, const Array& result)
      : input_(input),
        reduction_(reduction),
        result_(result),
        queue_(input.call.queue()),
        types_(accumulators_for(reduction.kind, reduction.value)),
        finds_position_(reduction.kind >= Kind::first_least),
        plan_(make_plan()) {}

  void run() {
    const std::size_t states = combines() ? result_.size() * plan_.states_each() : 0;
    const std::size_t members = reduction_.kind == Kind::squares ? 5 : 2;
    // The result stands in for memory that the kernel does not touch.
    states_ = states != 0 ? queue_.allocate(states * members * sizeof(std::int64_t)) : out();
    const Kernel& kernel = first_kernel();
    const std::vector<Argument> arguments = first_arguments();
    if (plan_.decides) {
      queue_.set(result_.buffer(), reduction_.kind == Kind::least ? 1 : 0);
      queue_.barrier();
    }
    const Division& d = plan_.division;
    queue_.launch(
        kernel,
        {.grid = {divide_up(d.pieces, d.share * plan_.group / plan_.team)}, .block = {plan_.group}},
        arguments);
    if (combines()) combine();
  }

 private:
  ReductionPlan make_plan() const {
    std::vector<const Array*> arrays;
    arrays.reserve(input_.program.arrays.size());
    for (const auto& array : input_.program.arrays) {
      arrays.push_back(input_.operands[array.operand].array());
    }
    const DType widest = input_.program.widest;
    const bool settles = types_.total == DType::boolean && !finds_position_;
    const bool has_centres = reduction_.kind == Kind::moments;
    return {input_.call.device(),
            arrays,
            input_.shape,
            input_.axes,
            size_of(reduction_.value) > size_of(widest) ? reduction_.value : widest,
            {.finds_position = finds_position_, .settles = settles, .has_centres = has_centres}};
  }

  /// A CPU's cache and prefetcher follow only a few rows at once.
  std::size_t block() const { return plan_.strip > 1 ? 8 : types_.block; }

  bool combines() const { return plan_.states_each() > 1 && !plan_.decides; }

  Buffer out() const { return pointer_to(result_.buffer()); }
  std::int64_t out_start() const { return start_index(result_.buffer(), result_.dtype()); }
  Argument divisor() const {
    return scalar_argument(input_.call.name(), reduction_.divisor, types_.total);
  }

  const Kernel& first_kernel() const {
    // The macro ACCESSES has two bits for each.
    constexpr std::size_t most_arrays = 31;
    if (input_.program.arrays.size() > most_arrays) {
      bad_input("{}: it reads {} arrays, and the limit for a reduction is {}; evaluate it in parts",
                input_.call.name(), input_.program.arrays.size(), most_arrays);
    }
    constexpr std::size_t own_parameter_bytes = sizeof(Division) + 5 * sizeof(std::int64_t);
    input_.program.check_parameter_bytes(
        input_.call.name(), std::span{plan_.layout}.size_bytes() + own_parameter_bytes);
    return input_.program.kernel("reduce/reduce.cl", "reduce",
                                 {{"KIND", static_cast<std::size_t>(reduction_.kind)},
                                  {"VALUE", type_code(reduction_.value)},
                                  {"OUTPUT", type_code(result_.dtype())},
                                  {"PART", type_code(types_.part)},
                                  {"TOTAL", type_code(types_.total)},
                                  {"BLOCK", block()},
                                  {"RANK", plan_.rank},
                                  {"ACROSS", plan_.across},
                                  {"ONE_BLOCK", plan_.is_one_block(block())},
                                  {"DECIDES", plan_.decides},
                                  {"WIDTH", plan_.width},
                                  {"ACCESSES", plan_.accesses},
                                  {"BATCH", plan_.batch},
                                  {"STRIP", plan_.strip},
                                  {"TEAM", plan_.team},
                                  {"GROUP", plan_.group}});
  }

  std::vector<Argument> first_arguments() const {
    std::vector<Argument> arguments{Argument::from_bytes(std::as_bytes(std::span{plan_.layout})),
                                    plan_.division,
                                    out(),
                                    out_start(),
                                    states_,
                                    divisor(),
                                    int{reduction_.root}};
    input_.program.add_arguments(input_.call.name(), input_.operands, arguments);
    return arguments;
  }

  void combine() const {
    const std::size_t segments = plan_.states_each();
    const std::size_t team = plan_.group < 32 || segments <= 4 ? 1
                             : segments <= 32                  ? 4
                             : segments <= 512                 ? 32
                                                               : plan_.group;
    const Kernel& kernel =
        builtin_kernel(input_.call.device(), "reduce/combine.cl", "reduce_combine", types_.total,
                       {{"KIND", static_cast<std::size_t>(reduction_.kind)},
                        {"OUTPUT", type_code(result_.dtype())},
                        {"TOTAL", type_code(types_.total)},
                        {"TEAM", team},
                        {"GROUP", plan_.group}});
    queue_.barrier();
    queue_.launch(kernel, {.grid = {divide_up(result_.size() * team, plan_.group)}}, states_,
                  static_cast<std::int64_t>(result_.size()), static_cast<std::int64_t>(segments),
                  out(), out_start(),
                  static_cast<std::int64_t>(elements_in(input_.shape) / result_.size()), divisor(),
                  int{reduction_.root});
  }

  const ReductionInput& input_;
  const Reduction& reduction_;
  const Array& result_;
  const Queue& queue_;
  Accumulators types_;
  bool finds_position_;
  ReductionPlan plan_;
  Buffer states_;
};

}  // namespace

void reduce(const ReductionInput& input, const Reduction& reduction, const Array& result) {
  Reducer(input, reduction, result).run();
}

}  // namespace stoker::ops
