// The attributes in Options, by name and from text.

#include <algorithm>
#include <array>

#include "ops/types.hpp"
#include "ops/usage.hpp"
#include "stoker/operation.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace stoker {
namespace {

/// Reads the text of one attribute into a member of any type.
struct AttributeText {
  std::string_view name;
  std::string_view text;
  const Attribute::FindArray& find_array;

  [[noreturn]] void refuse() const {
    const std::string_view form = attribute(name).form;
    bad_input("{}: '{}' is not {}", name, text, form.empty() ? "true or false" : form);
  }

  /// The enum whose values are named in order in `names`, with `|` between them.
  template <class Enum>
  Enum choose(std::string_view names) const {
    if (!has_item(names, text, '|') || text.find('|') != std::string_view::npos) refuse();
    const std::string_view before =
        names.substr(0, fmt::format("|{}|", names).find(fmt::format("|{}|", text)));
    return static_cast<Enum>(std::ranges::count(before, '|'));
  }

  template <class T>
  T number(std::string_view digits) const {
    const std::optional<T> value = parse_whole<T>(digits);
    if (!value) refuse();
    return *value;
  }

  template <Number T>
  void read(T& value) const {
    value = number<T>(text);
  }
  void read(bool& value) const { value = choose<bool>("false|true"); }
  template <class Enum>
    requires std::is_enum_v<Enum>
  void read(Enum& value) const {
    value = choose<Enum>(attribute(name).form);
  }
  /// Digits alone are an integer.
  void read(Scalar& value) const {
    const bool whole = text.find_first_not_of("-0123456789") == std::string_view::npos;
    value = whole ? Scalar(number<std::int64_t>(text)) : Scalar(number<double>(text));
  }
  void read(DType& value) const { value = parse_dtype(text); }
  void read(Array& value) const { value = find_array(text); }

  template <class T>
  void read(std::optional<T>& value) const {
    read(value.emplace());
  }

  /// Numbers with `,` or `x` between them, or a tuple as NumPy prints it.
  template <class T>
  void read(PerAxis<T>& values) const {
    std::string_view rest = text;
    if (rest.starts_with('(') && rest.ends_with(')')) rest = rest.substr(1, rest.size() - 2);
    if (rest.ends_with('x')) refuse();
    while (!trim(rest).empty()) {
      const std::string_view digits = rest.substr(0, rest.find_first_of(",x"));
      values.push_back(number<T>(trim(digits)));
      rest.remove_prefix(std::min(digits.size() + 1, rest.size()));
    }
  }
};

template <auto member>
bool differs_from_default(const Options& options) {
  if constexpr (std::is_same_v<decltype(options.*member), const Scalar&>) {
    static const double usual = ops::to_double(Options{}.*member);
    return ops::to_double(options.*member) != usual;
  } else if constexpr (std::is_scalar_v<std::remove_reference_t<decltype(options.*member)>>) {
    static const auto usual = Options{}.*member;
    return options.*member != usual;
  } else if constexpr (std::is_same_v<decltype(options.*member), const Array&>) {
    return !(options.*member).is_null();
  } else {
    return static_cast<bool>(options.*member);
  }
}

#define STOKER_ATTRIBUTE(member, form, help)                                            \
  Attribute {                                                                           \
    #member, form, help, differs_from_default<&Options::member>,                        \
        [](Options& options, std::string_view text, const Attribute::FindArray& find) { \
          AttributeText{#member, text, find}.read(options.member);                      \
        }                                                                               \
  }

constexpr std::array attribute_table{
    STOKER_ATTRIBUTE(axis, "N[,N]...", "The axis or axes to work along"),
    STOKER_ATTRIBUTE(keepdims, "", "Keep reduced axes, with size 1"),
    STOKER_ATTRIBUTE(dtype, "TYPE", "The type of the result, such as int8 or float32"),
    STOKER_ATTRIBUTE(ddof, "NUMBER", "A variance divides by the count less this"),
    STOKER_ATTRIBUTE(precision, "standard|strict|tf32", "The arithmetic of a float32 matmul"),
    STOKER_ATTRIBUTE(alpha, "NUMBER", "What a product is multiplied by"),
    STOKER_ATTRIBUTE(beta, "NUMBER", "What the output is multiplied by, and added to a product"),
    STOKER_ATTRIBUTE(bias, "FILE.npy", "What is broadcast to a product and added"),
    STOKER_ATTRIBUTE(activation, "none|relu|gelu|sigmoid|tanh",
                     "What is applied to a product last"),
    STOKER_ATTRIBUTE(shape, "N[xN]...", "The shape of a new array"),
    STOKER_ATTRIBUTE(seed, "N", "The seed of random numbers; by default a new one"),
};

/// Every call asks, so it is written for the compiler to make a few comparisons of.
template <std::size_t index = 0>
bool any_is_set(const Options& options) {
  if constexpr (index == attribute_table.size()) {
    return false;
  } else {
    constexpr auto is_set = attribute_table[index].is_set;
    return is_set(options) || any_is_set<index + 1>(options);
  }
}

}  // namespace

[[gnu::flatten]] bool ops::has_attributes(const Options& options) { return any_is_set(options); }

std::span<const Attribute> attributes() { return attribute_table; }

const Attribute& attribute(std::string_view name) {
  const auto* const found = std::ranges::find(attribute_table, name, &Attribute::name);
  if (found == attribute_table.end()) {
    bad_input("there is no attribute '{}'; choose from {}", name,
              join(attribute_table, ", ", &Attribute::name));
  }
  return *found;
}

}  // namespace stoker
