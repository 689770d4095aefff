#pragma once

#include <string>

#include "formats/source/translation_unit.hpp"

namespace stoker::formats {

struct ExpandedCode {
  std::string text;
  /// False if the compiler may read a file of the user's that is not in `text`.
  bool complete = true;
  bool has_byte_order_mark = false;  ///< In an included file, before it was written in.
};

enum class Inclusion {
  exact,  ///< The text compiles as the original does.
  /// Each file is written in once. That is enough to hash it and to read its declarations, and
  /// stays small for a large C++ library.
  once,
};

/// The unit's code with each `#include` that can be found written in. Conditions are left to the
/// compiler, which alone knows its own macros.
ExpandedCode expand_includes(const TranslationUnit& unit, Inclusion inclusion);

}  // namespace stoker::formats
