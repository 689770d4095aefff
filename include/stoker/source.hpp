#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace stoker {

#pragma GCC visibility push(default)

enum class Language { opencl_c, cuda, ptx, cubin, spirv };

/// "OpenCL C", "CUDA C++", "PTX", "cubin" or "SPIR-V".
std::string_view name_of(Language language);

/// Kernel code in memory: text, or the bytes of a binary.
struct Source {
  Language language = Language::opencl_c;
  std::string code{};
  /// Names the code in messages. Its folder, if it has one, is searched for `#include "..."`.
  std::filesystem::path path = "source";
};

/// Reads a kernel file. Binaries are known by their content and text by its extension.
Source read_source(const std::filesystem::path& path);

struct BuildOptions {
  /// Passed to the compiler, one option to a string.
  std::vector<std::string> flags{};
  /// Defined before the first line. A value may hold anything but a line break.
  /// For SPIR-V these set specialisation constants, by name or id.
  std::map<std::string, std::string> macros{};
  std::vector<std::filesystem::path> include_dirs{};
  /// Headers in memory, by the name that `#include` gives. They are found before any file.
  std::map<std::string, std::string> headers{};
};

}  // namespace stoker

#pragma GCC visibility pop
