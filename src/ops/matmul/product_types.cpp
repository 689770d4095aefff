#include "ops/matmul/product_types.hpp"

#include "ops/matmul/problem.hpp"
#include "ops/types.hpp"
#include "support/error.hpp"

namespace stoker::ops {
namespace {

/// Whether sums of `operand` are at least as good as those of `result`, so that no conversion is
/// needed.
bool sums_serve(DType operand, DType result) {
  return is_float(operand) == is_float(result) && is_integer(operand) == is_integer(result) &&
         size_of(product_sum(operand)) >= size_of(product_sum(result));
}

void check_whole_epilogue(DType result, const Options& options) {
  const auto refuse = [&](std::string_view what) {
    bad_input("matmul: a product of {} takes no {}; give a float dtype", name_of(result), what);
  };
  const bool accumulates = to_double(options.beta) != 0;
  if (result == DType::boolean &&
      (to_double(options.alpha) != 1 || accumulates || !options.bias.is_null()))
    refuse("epilogue");
  if (options.activation != Activation::none) refuse("activation");
  if (is_float(default_type(options.alpha))) refuse("float alpha");
  if (is_float(default_type(options.beta))) refuse("float beta");
  if (!options.bias.is_null() && is_float(options.bias.dtype())) refuse("float bias");
  if (accumulates && options.out.dtype() != result) {
    bad_input(
        "matmul: beta adds an output of {} to a product of {}; give the output's type as dtype",
        name_of(options.out.dtype()), name_of(result));
  }
}

}  // namespace

ProductTypes::ProductTypes(DType a, DType b, const Options& options, const Device& device)
    : operand(promote_types(a, b)), result(options.dtype.value_or(operand)) {
  for (const DType given : {a, b}) {
    if (!is_same_kind_cast(given, result)) {
      bad_input("matmul: an operand is {} but the dtype is {}; convert the result with astype",
                name_of(given), name_of(result));
    }
  }
  if (!sums_serve(operand, result)) operand = result;
  if (to_double(options.beta) != 0 && options.out.is_null()) {
    bad_input("matmul: beta is {}, but there is no output for it to multiply; give `out`",
              to_double(options.beta));
  }
  if (!is_float(result)) {
    check_whole_epilogue(result, options);
  } else if (!options.out.is_null() && is_float(options.out.dtype()) && !options.dtype) {
    // Going through the operands' type would round twice.
    result = options.out.dtype();
  }
  if (is_float(result) && product_sum(operand) != DType::float64) {
    const bool adds = to_double(options.beta) != 0 || !options.bias.is_null();
    finishes_in_float64 = (adds && result == DType::float64) ||
                          (!options.bias.is_null() && options.bias.dtype() == DType::float64);
  }
  for (const DType type :
       {operand, result, options.bias.is_null() ? result : options.bias.dtype()}) {
    check_device_has("matmul", type, device);
  }
}

}  // namespace stoker::ops
