#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stoker/dtype.hpp"
#include "stoker/extent.hpp"
#include "stoker/source.hpp"

namespace stoker {

#pragma GCC visibility push(default)

enum class ParameterKind {
  pointer,  ///< To global or constant memory. `dtype` is the element's, where known.
  local,    ///< To local memory, which the launch sizes.
  scalar,   ///< A number of type `dtype`.
  bytes,    ///< A struct or vector by value, or a type that could not be resolved.
  /// A word of `size` bytes in a binary that keeps no types. At 8 bytes it may be a pointer.
  /// `dtype` is an unsigned integer type where the binary at least rules out a float.
  word,
  opaque,  ///< An image, sampler or pipe, which Stoker cannot pass.
};

std::string_view name_of(ParameterKind kind);

struct Parameter {
  std::string name{};  ///< Empty where the code keeps no names.
  std::string type{};  ///< As the kernel's language spells it.
  ParameterKind kind = ParameterKind::bytes;
  std::optional<DType> dtype{};
  std::size_t size = 0;  ///< Bytes passed by value; 0 where only the driver knows.
  bool read_only = false;
  std::size_t alignment = 0;  ///< Of what a pointer points to; 0 where unknown.

  bool operator==(const Parameter&) const = default;
};

struct Signature {
  std::string name{};    ///< As written in the source.
  std::string symbol{};  ///< As the driver knows it, which may be mangled.
  std::vector<Parameter> parameters{};
  Extent required_block{};  ///< Given where the kernel fixes its group size.

  bool operator==(const Signature&) const = default;
};

/// "scale(float* data, float factor)".
std::string to_string(const Signature& signature);

/// Lists the kernels in a source or binary, with no device and no compiler. For source text these
/// are the declarations as written; Module::signatures gives what a compiler made of them.
std::vector<Signature> inspect(const Source& source, const BuildOptions& options = {});

}  // namespace stoker

#pragma GCC visibility pop
