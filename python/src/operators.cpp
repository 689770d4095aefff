// Python's operators and NumPy's ufuncs, for Array and Expr, as rows of the table.

#include <array>
#include <stoker/linalg.hpp>

#include "exchange.hpp"
#include "invocation.hpp"

namespace stoker::python {
namespace {

struct Operator {
  std::string_view method;
  std::string_view operation;
};

constexpr auto arithmetic_operators = std::to_array<Operator>({
    {"add", "add"},
    {"sub", "subtract"},
    {"mul", "multiply"},
    {"truediv", "divide"},
    {"floordiv", "floor_divide"},
    {"mod", "remainder"},
    {"pow", "pow"},
    {"and", "bitwise_and"},
    {"or", "bitwise_or"},
    {"xor", "bitwise_xor"},
    {"lshift", "bitwise_left_shift"},
    {"rshift", "bitwise_right_shift"},
    {"matmul", "matmul"},
});
constexpr auto comparison_operators = std::to_array<Operator>({
    {"eq", "equal"},
    {"ne", "not_equal"},
    {"lt", "less"},
    {"le", "less_equal"},
    {"gt", "greater"},
    {"ge", "greater_equal"},
});
constexpr auto unary_operators = std::to_array<Operator>({
    {"neg", "negative"},
    {"pos", "positive"},
    {"abs", "abs"},
    {"invert", "bitwise_invert"},
});

enum class Order { forward, reflected, in_place };

nb::object apply_operator(const Operation& operation, Order order, nb::handle self,
                          nb::handle other) {
  if (instance<Array>(other) == nullptr && !looks_like_operand(other) &&
      instance<Expr>(other) == nullptr && instance<Prepared>(other) == nullptr) {
    return nb::borrow(Py_NotImplemented);
  }
  const auto operands =
      order == Order::reflected ? std::array{other, self} : std::array{self, other};
  Invocation invocation(operation.name, operands);
  if (order != Order::in_place) return invocation.apply(operation);
  invocation.set_out(self);
  invocation.apply(operation);
  return nb::borrow(self);
}

void add_binary(nb::handle type, const Operator& row, Order order, std::string_view other,
                std::string_view result) {
  constexpr std::array prefixes{"__", "__r", "__i"};
  const std::string name =
      prefixes.at(static_cast<std::size_t>(order)) + std::string(row.method) + "__";
  const Operation& applied = operation(row.operation);
  const std::string signature =
      "def " + name + "(self, other: " + std::string(other) + ", /) -> " + std::string(result);
  nb::cpp_function_def(
      [&applied, order](nb::handle self, nb::handle given) {
        return apply_operator(applied, order, self, given);
      },
      nb::scope(type), nb::name(name.c_str()), nb::is_method(), nb::is_operator(),
      nb::sig(signature.c_str()));
}

void add_unary(nb::handle type, const Operator& row, std::string_view result) {
  const std::string name = "__" + std::string(row.method) + "__";
  const Operation& applied = operation(row.operation);
  nb::cpp_function_def(
      [&applied](nb::handle self) { return Invocation(applied.name, {&self, 1}).apply(applied); },
      nb::scope(type), nb::name(name.c_str()), nb::is_method(),
      nb::sig(("def " + name + "(self) -> " + std::string(result)).c_str()));
}

/// What the table lacks, or what writes to NumPy's own memory, NumPy does on host copies.
nb::object leave_to_numpy(nb::handle function, const nb::args& inputs, const nb::kwargs& keywords) {
  nb::list on_host;
  for (const nb::handle input : inputs) {
    if (instance<Expr>(input) != nullptr) return nb::borrow(Py_NotImplemented);
    const auto* const array = instance<Array>(input);
    on_host.append(array != nullptr ? to_numpy(*array) : nb::borrow(input));
  }
  for (const nb::handle out : keywords.get("out", nb::tuple())) {
    if (instance<Array>(out) != nullptr) return nb::borrow(Py_NotImplemented);
  }
  if (const auto* mask = instance<Array>(keywords.get("where", nb::none()))) {
    keywords["where"] = to_numpy(*mask);
  }
  return call(function, nb::tuple(on_host), keywords);
}

nb::object apply_ufunc(nb::handle /*self*/, nb::handle ufunc, const nb::str& method,
                       const nb::args& inputs, const nb::kwargs& keywords) {
  const nb::object name = ufunc.attr("__name__");
  const nb::object own = nb::getattr(nb::module_::import_("stoker"), name, nb::none());
  const bool is_call =
      to_text(method) == "__call__" && nb::getattr(numpy(), name, nb::none()).is(ufunc);
  const nb::object out = keywords.contains("out") ? keywords["out"][0] : nb::none();
  const bool is_plain = keywords.size() == (instance<Array>(out) != nullptr ? 1 : 0);
  if (own.is_none() || !is_call || !is_plain) {
    // `at` writes to its first operand, which would be the copy.
    if (to_text(method) == "at" && !inputs.empty() && instance<Array>(inputs[0]) != nullptr) {
      return nb::borrow(Py_NotImplemented);
    }
    return leave_to_numpy(ufunc.attr(method), inputs, keywords);
  }
  if (!out.is_none()) keywords["out"] = out;
  return call(own, inputs, keywords);
}

void add_operators(nb::handle type, bool for_expr) {
  const std::string_view result = for_expr ? "Expr" : "Array";
  for (const Operator& row : arithmetic_operators) {
    const bool is_product = row.method == "matmul";
    if (for_expr && is_product) continue;
    std::string other = for_expr ? "Expr | float" : "stoker.typing.ArrayLike";
    if (is_product) other += " | Prepared";
    add_binary(type, row, Order::forward, other, result);
    add_binary(type, row, Order::reflected, other, result);
    if (!for_expr) add_binary(type, row, Order::in_place, other, result);
  }
  for (const Operator& row : comparison_operators) {
    add_binary(type, row, Order::forward, "object", result);
  }
  for (const Operator& row : unary_operators) add_unary(type, row, result);
  type.attr("__hash__") = nb::none();
  nb::cpp_function_def(apply_ufunc, nb::scope(type), nb::name("__array_ufunc__"), nb::is_method(),
                       nb::sig("def __array_ufunc__(self, ufunc: typing.Any, method: str, "
                               "*inputs: typing.Any, **options: typing.Any) -> typing.Any"));
}

}  // namespace

void bind_operators() {
  add_operators(nb::type<Array>(), false);
  add_operators(nb::type<Expr>(), true);
  bound_class<Array>().def("__contains__", [](nb::handle self, ArrayLike value) {
    const std::array<nb::handle, 2> operands{self, value};
    return nb::bool_(Invocation("contains", operands).apply(operation("contains")));
  });
}

}  // namespace stoker::python
