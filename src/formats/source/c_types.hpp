#pragma once

// From the types of C to kernel parameters.

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "formats/source/tokens.hpp"
#include "stoker/signature.hpp"

namespace stoker::formats {

struct DeclaredParameter {
  std::string name;
  /// As clGetKernelArgInfo spells it: "float*", "uint", "float4", "struct Foo", "image2d_t".
  std::string type;
  enum class Space { none, global, constant, local } space = Space::none;
  /// Of what a pointer points to.
  bool is_const = false;
};

/// The address space that an OpenCL C qualifier names. `private` names `none`.
std::optional<DeclaredParameter::Space> address_space(std::string_view word);

/// Reads one declarator with its specifiers, such as `__global const float* restrict x`.
DeclaredParameter read_declaration(Tokens tokens, Language language);

/// A built-in number, or a vector of them.
struct NumberType {
  DType element;
  std::size_t lanes = 1;
};

/// For a name such as "uint", "unsigned int" or "float4".
std::optional<NumberType> number_type(std::string_view name, Language language);

/// Knows the typedefs at the top level of a program.
class TypeNames {
 public:
  /// For OpenCL C that a driver compiles. A name whose meaning may depend on the driver's own
  /// macros stays unknown, since a wrong guess would refuse a right launch.
  explicit TypeNames(std::string_view code);
  /// For preprocessed code.
  TypeNames(Tokens tokens, Language language);

  Parameter parameter(const DeclaredParameter& declared) const;

 private:
  void read_typedefs(Tokens tokens);
  void add_typedef(Tokens declaration);
  DeclaredParameter resolve(DeclaredParameter declared) const;

  Language language_ = Language::opencl_c;
  std::map<std::string, DeclaredParameter> typedefs_;
};

}  // namespace stoker::formats
