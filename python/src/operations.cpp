// A function for each row of the table of operations, with its signature and its docstring.

#include <array>
#include <stoker/linalg.hpp>

#include "exchange.hpp"
#include "invocation.hpp"

STOKER_NAMED_ENUM(Side, "'left', 'right'");

namespace stoker::python {

namespace {

/// Those that NumPy's arrays have as methods with the same meaning. So are all reductions.
constexpr std::array<std::string_view, 10> method_names{
    "argsort", "astype", "clip", "conj", "copy", "cumsum", "fill", "nonzero", "round", "take"};

/// Where an operation's parameters stand. As in NumPy, a shape comes before the operands, and the
/// first of the other attributes may follow them.
struct Convention {
  explicit Convention(const Operation& row)
      : operation(row),
        takes_shape(row.takes("shape")),
        takes_list(row.optional_operands == SIZE_MAX),
        most_operands(takes_list ? 1 : row.arity + row.optional_operands) {
    std::string_view rest = row.attributes;
    if (rest.starts_with("shape")) rest.remove_prefix(std::min(rest.size(), std::size("shape")));
    trailing = rest.substr(0, rest.find(' '));
  }

  const Operation& operation;
  bool takes_shape;
  /// Its operands come in one sequence.
  bool takes_list;
  std::size_t most_operands;
  std::string trailing;
};

/// Moves the attributes that were given by position to the keywords.
void name_attributes(const Convention& convention, std::vector<nb::handle>& arguments,
                     nb::dict& keywords) {
  const std::string_view name = convention.operation.name;
  const auto name_one = [&](const char* keyword, std::size_t position) {
    if (keywords.contains(keyword)) {
      throw TypeError(std::string(name) + ": it got two values for " + keyword);
    }
    keywords[keyword] = arguments[position];
    arguments.erase(arguments.begin() + static_cast<std::ptrdiff_t>(position));
  };
  const std::size_t most = convention.most_operands;
  if (convention.takes_shape && arguments.size() > most) name_one("shape", 0);
  if (arguments.size() == most + 1 && !convention.trailing.empty()) {
    name_one(convention.trailing.c_str(), most);
  }
  if (arguments.size() < convention.operation.arity || arguments.size() > most) {
    throw TypeError(std::string(name) + ": it takes " + std::to_string(most) +
                    (most == 1 ? " operand, not " : " operands, not ") +
                    std::to_string(arguments.size()));
  }
}

/// NumPy's `nonzero` gives a tuple. As an index, one array of its rows would pick other elements.
bool gives_rows(const Operation& operation) { return operation.name == "nonzero"; }

/// `self` is null for a function.
nb::object call_operation(const Convention& convention, nb::handle self, const nb::args& given,
                          nb::kwargs& keywords) {
  const Operation& operation = convention.operation;
  std::vector<nb::handle> arguments;
  arguments.reserve(given.size() + 1);
  if (self) arguments.push_back(self);
  for (const nb::handle argument : given) arguments.push_back(argument);
  name_attributes(convention, arguments, keywords);
  nb::tuple listed;
  if (convention.takes_list) {
    listed = nb::tuple(arguments[0]);
    arguments.clear();
    for (const nb::handle item : listed) arguments.push_back(item);
  }
  Invocation invocation(operation.name, arguments);
  if (operation.in_place) invocation.set_out(arguments[0]);
  if (!keywords.empty()) invocation.set_options(keywords, &operation);
  nb::object result = invocation.apply(operation);
  if (gives_rows(operation)) return nb::tuple(result);
  if (keywords.empty()) return result;
  return invocation.out() ? nb::borrow(invocation.out()) : result;
}

std::string operand_hints(const Convention& convention, std::string_view hint, bool is_method) {
  const Operation& operation = convention.operation;
  if (convention.takes_list)
    return "arrays: collections.abc.Iterable[" + std::string(hint) + "], /, ";
  std::string text;
  for (std::size_t index = 0; index < convention.most_operands; ++index) {
    if (is_method && index == 0) {
      text += "self, ";
      continue;
    }
    text += convention.most_operands == 1 ? "x" : "x" + std::to_string(index + 1);
    text += ": " + std::string(hint) + (index < operation.arity ? ", " : " = ..., ");
  }
  return text.empty() ? text : text + "/, ";
}

std::string signature_of(const Convention& convention, std::string_view name, bool is_method,
                         bool for_expr) {
  const Operation& operation = convention.operation;
  const auto optional = [&](const Attribute& attribute) {
    const auto usual = attribute.name == "axis" ? default_axis(operation) : std::nullopt;
    return std::string(attribute.name) + ": " + hint_for(attribute) +
           " | None = " + (usual ? std::to_string(*usual) : "None") + ", ";
  };
  std::string text = "def " + std::string(name) + "(";
  if (convention.takes_shape) text += "shape: stoker.typing.Sizes, ";
  std::string_view hint = for_expr ? "Expr | float" : "stoker.typing.ArrayLike";
  if (operation.name == "matmul") hint = "stoker.typing.ArrayLike | Prepared";
  text += operand_hints(convention, hint, is_method);
  if (!convention.trailing.empty()) text += optional(attribute(convention.trailing));
  std::string keywords;
  for (const Attribute& each : attributes()) {
    const bool is_shown = each.name == "shape" || each.name == convention.trailing;
    if (operation.takes(each.name) && !is_shown) keywords += optional(each);
  }
  if (!for_expr) {
    keywords +=
        "out: stoker.typing.ArrayLike | None = None, " + std::string(placement_hints) + ", ";
  }
  text += keywords.empty() ? "" : "*, " + keywords;
  text.resize(text.size() - 2);
  if (gives_rows(operation)) return text + ") -> tuple[Array, ...]";
  return text + (for_expr ? ") -> Expr" : ") -> Array");
}

std::string docstring_of(const Operation& operation) {
  std::string text(operation.summary);
  if (text.empty()) {
    text = std::string(operation.name);
    if (operation.is_elementwise()) text += " of each element, with NumPy's shapes and types";
    if (operation.run_fused != nullptr) text += " over `axis`, or else over all axes, as in NumPy";
    text += ".";
  }
  if (!operation.attributes.empty()) text += "\n";
  for (const Attribute& each : attributes()) {
    if (operation.takes(each.name))
      text += "\n" + std::string(each.name) + ": " + std::string(each.help) + ".";
  }
  return text;
}

bool is_fusable(const Operation& operation) {
  return operation.is_elementwise() || operation.run_fused != nullptr;
}

void add_function(nb::module_& module, const Convention& convention, const std::string& name) {
  const auto function = [&convention](const nb::args& arguments, nb::kwargs keywords) {
    return call_operation(convention, {}, arguments, keywords);
  };
  module.def(name.c_str(), function, nb::sig(signature_of(convention, name, false, false).c_str()),
             docstring_of(convention.operation).c_str());
  // The first overload takes every call. This one tells type checkers about Expr.
  if (is_fusable(convention.operation)) {
    module.def(name.c_str(), function,
               nb::sig(signature_of(convention, name, false, true).c_str()));
  }
}

void add_method(nb::handle type, const Convention& convention, bool for_expr) {
  const std::string name(convention.operation.name);
  nb::cpp_function_def(
      [&convention](nb::handle self, const nb::args& arguments, nb::kwargs keywords) {
        return call_operation(convention, self, arguments, keywords);
      },
      nb::scope(type), nb::name(name.c_str()), nb::is_method(),
      nb::sig(signature_of(convention, name, true, for_expr).c_str()),
      docstring_of(convention.operation).c_str());
}

void bind_matmul_path(nb::module_& module) {
  const Operation& product = operation("matmul");
  std::string signature = signature_of(Convention(product), "matmul_path", false, false);
  signature.replace(signature.rfind("Array"), std::string::npos, "str");
  module.def(
      "matmul_path",
      [&product](const nb::args& given, nb::kwargs keywords) {
        std::vector<nb::handle> arguments;
        for (const nb::handle argument : given) arguments.push_back(argument);
        name_attributes(Convention(product), arguments, keywords);
        Invocation invocation("matmul_path", arguments);
        invocation.set_options(keywords, &product);
        const std::array<Factor, 2> both = invocation.factors();
        return unlocked([&] { return matmul_path(both[0], both[1], invocation.options()); });
      },
      nb::sig(signature.c_str()), "The name of the path that matmul takes with these arguments.");
}

void bind_prepared(nb::module_& module) {
  nb::class_<Prepared>(module, "Prepared", nb::is_final(),
                       "A copy of a matrix, split or packed once for many products.")
      .def(
          "__init__",
          [](Prepared* self, const Array& matrix, Side side) {
            new (self) Prepared(unlocked([&] { return Prepared(matrix, side); }));
          },
          "matrix"_a, "side"_a)
      .def_prop_ro("shape", [](const Prepared& self) { return as_tuple(self.shape()); })
      .def_prop_ro("dtype", &Prepared::dtype)
      .def_prop_ro("side", &Prepared::side);
  module.def(
      "transpose_in_place", [](const Array& x) { return transpose_in_place(x); }, "x"_a,
      without_gil,
      "Swaps the last two axes within x's own memory, and gives the view that holds the result.");
}

}  // namespace

void bind_operations(nb::module_& module) {
  bind_prepared(module);
  bind_matmul_path(module);
  for (const Operation& operation : operations()) {
    const Convention& convention = *new Convention(operation);  // For as long as the module.
    add_function(module, convention, std::string(operation.name));
    for (const auto& [other, own] : other_operation_names()) {
      if (own == operation.name) add_function(module, convention, std::string(other));
    }
    if (operation.run_fused != nullptr || std::ranges::count(method_names, operation.name) != 0) {
      add_method(nb::type<Array>(), convention, false);
      if (is_fusable(operation)) add_method(nb::type<Expr>(), convention, true);
    }
  }
  module.def(
      "operations",
      [] {
        std::vector<std::string_view> all;
        for (const Operation& operation : operations()) all.push_back(operation.name);
        return all;
      },
      "The names in the table of operations, each of which is a function of this module.");
}

}  // namespace stoker::python
