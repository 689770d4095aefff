#pragma once

// A C preprocessor. Neither NVRTC nor an OpenCL driver hands out preprocessed code, and a macro can
// hide any part of a declaration.

#include <memory>
#include <string_view>
#include <vector>

#include "formats/source/macros.hpp"

namespace stoker::formats {

enum class Preprocessing {
  /// As a compiler does it: `#error`, a missing include or a bad directive throws.
  strict,
  /// For code whose own headers may be absent: such directives are passed over.
  lenient,
  /// Lenient, and keeps only what is sure to reach any OpenCL driver's compiler. Code that depends
  /// on a macro that a driver may define is dropped, and what it defines becomes an unknown name.
  certain,
};

struct Preprocessed {
  std::vector<Token> tokens;
  std::unique_ptr<TextStore> store = std::make_unique<TextStore>();
};

/// The tokens of `code`, which has its includes written in. They point into `code` and into
/// `predefined`, a text of directives that is read first.
Preprocessed preprocess(std::string_view code, Preprocessing mode,
                        std::string_view predefined = {});

}  // namespace stoker::formats
