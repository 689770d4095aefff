#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "stoker/source.hpp"

namespace stoker::formats {

/// A source and its build options, in the form that a compiler takes.
struct TranslationUnit {
  Language language = Language::opencl_c;
  std::string name;
  /// Text starts with the macros, and `#line` keeps the user's names and numbers in build logs.
  /// OpenCL C also has its includes written in, as drivers differ on paths with spaces.
  std::string code;
  std::vector<std::string> flags;
  /// Those that `flags` name by their descriptors.
  std::vector<std::shared_ptr<void>> open_folders;
  /// For CUDA C++, whose compiler finds the includes itself.
  std::vector<std::filesystem::path> include_dirs;
  std::map<std::string, std::string> headers;
  /// Covers everything that can change the result, included files too. Empty where that cannot be
  /// known, as with an include named by a macro; such a unit is never cached.
  std::string fingerprint;
  /// One of Stoker's own, whose launches need fewer checks.
  bool is_builtin = false;
};

/// Checks the source and options, and reads the included files.
TranslationUnit prepare(const Source& source, const BuildOptions& options);

}  // namespace stoker::formats
