// Expr, and `fuse`, which traces a Python function into one.

#include "exchange.hpp"
#include "invocation.hpp"

namespace stoker::python {
namespace {

/// A Fused, and what its Python call needs to know.
struct FusedFunction {
  Fused fused;
  std::string name;
  std::size_t arity = 0;
  bool gives_tuple = false;
};

FusedFunction make_fused(nb::handle results, std::optional<std::size_t> arity,
                         const std::string& name) {
  const bool several = PyTuple_Check(results.ptr()) || PyList_Check(results.ptr());
  std::vector<Expr> roots;
  for (const nb::handle result : several ? nb::tuple(results) : nb::make_tuple(results)) {
    if (result.is_none()) throw TypeError(name + ": a fused function must return its results");
    roots.push_back(to_expr(name, result));
  }
  return {Fused(roots, arity, name), name, arity.value_or(0), several};
}

std::size_t count_parameters(const nb::object& signature) {
  const nb::object parameters = signature.attr("parameters");
  for (const nb::handle parameter : parameters.attr("values")()) {
    const nb::object kind = parameter.attr("kind");
    if (kind.is(parameter.attr("POSITIONAL_ONLY"))) continue;
    if (kind.is(parameter.attr("POSITIONAL_OR_KEYWORD"))) continue;
    throw TypeError("fuse: the parameter '" + to_text(parameter) +
                    "' is not one operand; give `arity`");
  }
  return nb::len(parameters);
}

Shown<"Fused"> trace_function(Like<"collections.abc.Callable[..., object]"> function,
                              std::optional<std::size_t> arity) {
  if (PyCallable_Check(function.ptr()) == 0) refuse_type("fuse", "a function", function);
  nb::object signature = nb::none();
  if (!arity) signature = nb::module_::import_("inspect").attr("signature")(nb::handle(function));
  const std::size_t count = arity ? *arity : count_parameters(signature);
  nb::list inputs;
  for (std::size_t index = 0; index < count; ++index) inputs.append(Expr::input(index));
  const std::string name = to_text(nb::getattr(function, "__name__", nb::str("fuse")));
  const nb::object fused = nb::cast(
      make_fused(call(function, nb::tuple(inputs)), count, name == "<lambda>" ? "fuse" : name));
  nb::module_::import_("functools").attr("update_wrapper")(fused, nb::handle(function));
  if (!signature.is_none()) fused.attr("__signature__") = signature;
  return {fused};
}

/// The operands in order, with those given by name and the function's defaults.
nb::tuple bind_operands(nb::handle self, const nb::args& given, nb::kwargs& keywords) {
  const nb::object signature = nb::getattr(self, "__signature__", nb::none());
  if (signature.is_none()) return given;
  const nb::dict named;
  for (const nb::handle name : signature.attr("parameters")) {
    if (keywords.contains(name)) named[name] = keywords.attr("pop")(name);
  }
  const nb::object bound = call(signature.attr("bind"), given, named);
  bound.attr("apply_defaults")();
  return nb::tuple(bound.attr("args"));
}

nb::object apply_for_tuple(const FusedFunction& function, Invocation& invocation,
                           nb::kwargs& keywords) {
  const nb::object given = keywords.attr("pop")("out", nb::none());
  invocation.set_options(keywords, nullptr);
  std::vector<Array> outs;
  if (!given.is_none() && !PyTuple_Check(given.ptr())) {
    refuse_type(function.name, "a tuple as `out`", given);
  }
  for (const nb::handle out : given.is_none() ? nb::tuple() : nb::tuple(given)) {
    outs.push_back(out.is_none() ? Array() : invocation.shared(out));
  }
  const std::span<const Operand> operands = invocation.operands(true);
  return nb::tuple(nb::cast(
      unlocked([&] { return function.fused.apply_all(operands, outs, invocation.options()); })));
}

nb::object call_fused(nb::pointer_and_handle<FusedFunction> self, const nb::args& given,
                      nb::kwargs keywords) {
  const FusedFunction& function = *self.p;
  const nb::tuple all = given.size() == function.arity ? nb::borrow<nb::tuple>(given)
                                                       : bind_operands(self.h, given, keywords);
  std::vector<nb::handle> arguments;
  arguments.reserve(all.size());
  for (const nb::handle argument : all) arguments.push_back(argument);
  // Within another fused function, it is traced again as part of that.
  if (has_expr(arguments) && nb::hasattr(self.h, "__wrapped__")) {
    return call(self.h.attr("__wrapped__"), all);
  }

  Invocation invocation(function.name, arguments);
  if (function.gives_tuple) return apply_for_tuple(function, invocation, keywords);
  invocation.set_options(keywords, nullptr);
  const std::span<const Operand> operands = invocation.operands(true);
  Array result = unlocked([&] { return function.fused.apply(operands, invocation.options()); });
  return invocation.out() ? nb::borrow(invocation.out()) : nb::cast(std::move(result));
}

}  // namespace

void bind_fusion(nb::module_& module) {
  nb::class_<Expr>(module, "Expr", nb::is_final(),
                   "A graph of element-wise operations, which a reduction may end.")
      .def_static("input", &Expr::input, "index"_a, "The operand at this position in the call.")
      .def("__bool__", [](const Expr&) -> bool {
        throw TypeError("an Expr has no value while it is traced; use where(), & and |");
      });

  const std::string call_signature =
      "def __call__(self, *operands: stoker.typing.ArrayLike, out: typing.Any = None, " +
      std::string(placement_hints) + ", **named: stoker.typing.ArrayLike) -> typing.Any";
  nb::class_<FusedFunction>(module, "Fused", nb::dynamic_attr(),
                            "An Expr, or a tuple of them, that runs as one kernel.")
      .def(
          "__init__",
          [](FusedFunction* self, Like<"Expr | collections.abc.Sequence[Expr]"> results,
             std::optional<std::size_t> arity, const std::string& name) {
            new (self) FusedFunction(make_fused(results, arity, name));
          },
          "results"_a, "arity"_a = nb::none(), "name"_a = "fuse")
      .def("__call__", call_fused, nb::sig(call_signature.c_str()),
           "Queues the kernel, and gives an Array or a tuple of them.");

  module.def("fuse", trace_function, "function"_a, nb::kw_only(), "arity"_a = nb::none(),
             R"(A decorator that makes a function of element-wise operations one kernel.

The function is called once, now, with an Expr for each parameter. It returns an Expr, which a
reduction may end, or a tuple of them.)");
}

}  // namespace stoker::python
