#pragma once

#include <string>

#include "formats/translation_unit.hpp"

namespace stoker::formats {

struct ExpandedCode {
  std::string text;
  /// False if the compiler may read a file of the user's that is not in `text`.
  bool complete = true;
};

/// The unit's code with each `#include` that can be found written in. Conditions are left to the
/// compiler, which alone knows its own macros. In CUDA C++ a file is written in only once, which is
/// enough to hash it and to read its declarations.
ExpandedCode expand_includes(const TranslationUnit& unit);

}  // namespace stoker::formats
