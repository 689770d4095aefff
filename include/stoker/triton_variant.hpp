#pragma once

// What Triton's caches and Stoker's bundles hold. Reading them needs no device.

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "stoker/dtype.hpp"

namespace stoker::triton {

#pragma GCC visibility push(default)

enum class ParameterKind {
  pointer,
  scalar,
  descriptor,   ///< A tensor descriptor made on the host; see descriptor().
  tensor_map,   ///< The descriptor of Triton 3.2 and 3.3, which is a TensorMap.
  one,          ///< An integer that was 1, and is compiled in.
  none,         ///< An argument that was None; pass nullptr.
  one_or_none,  ///< One of the two, where a cache does not say which.
};

std::string_view name_of(ParameterKind kind);

struct Parameter {
  std::string name{};  ///< Empty in the caches of Triton 3.4 and earlier.
  std::string type{};  ///< "*f32", "i32", "descriptor<64x32xf16>", "1" or "None".
  ParameterKind kind = ParameterKind::scalar;
  DType dtype = DType::int32;  ///< Of the value or the elements. An 8-bit float is an integer.
  bool signless = false;       ///< Triton's IR does not say whether the integer is signed.
  /// The kernel assumes that the integer, or the address, is a multiple of this power of two.
  std::size_t multiple_of = 1;
};

/// One compilation of a kernel.
struct Variant {
  std::string name{};
  std::filesystem::path path{};  ///< Its JSON file.
  std::string target{};          ///< "sm_90", or the name of an Intel GPU.
  std::string triton_version{};  ///< Empty before 3.3.
  std::vector<Parameter> parameters{};
  /// `num_warps`, `num_stages`, `num_ctas` and, in a bundle, the constexprs as Python prints them.
  std::map<std::string, std::string> constants{};
  /// The sizes of its `tl.arange`s, which often tell a cache's variants apart.
  std::vector<std::size_t> ranges{};

  std::size_t threads = 0;  ///< In one group.
  std::size_t shared_bytes = 0;
  std::size_t scratch_bytes = 0;  ///< For each group.
  bool cooperative = false;
  bool dependent = false;

  /// A bundle's rules, as text; empty where there is none.
  std::string grid{};
  std::string where{};
  std::string tuned_for{};
  bool fallback = false;  ///< It also serves the keys that the autotuner did not see.
};

/// "add(a: *f32:16, n: i32, step: 1)", where ":16" marks a multiple of 16.
std::string signature_of(const Variant& variant);
/// "BLOCK=256 num_warps=4 ...", with the ranges.
std::string settings_of(const Variant& variant);

struct Catalog {
  std::vector<Variant> variants;
  /// For each entry that could not be read, the file and the cause.
  std::vector<std::string> problems;
};

/// Lists a cache, one entry's folder or any of its files, or a bundle. An empty path stands for
/// default_cache().
Catalog inspect(const std::filesystem::path& path);

/// TRITON_CACHE_DIR, or `.triton/cache` under TRITON_HOME or the home folder.
std::filesystem::path default_cache();

/// Whether the path is a folder, or a file of a kind that only Triton's entries and bundles have.
bool is_triton_path(const std::filesystem::path& path);

}  // namespace stoker::triton

#pragma GCC visibility pop
