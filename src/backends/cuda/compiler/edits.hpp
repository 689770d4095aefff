#pragma once

// The passes that turn preprocessed OpenCL C into CUDA C++. Each changes the text of single tokens.

#include <string>
#include <string_view>
#include <vector>

#include "formats/source/tokens.hpp"

namespace stoker::cuda {

class Edits {
 public:
  explicit Edits(formats::Tokens tokens) : tokens_(tokens) {
    texts_.reserve(tokens.size());
    for (const formats::Token& token : tokens) texts_.emplace_back(token.text);
  }

  /// As they were before any edit.
  formats::Tokens tokens() const { return tokens_; }

  /// The text that will stand for one of tokens().
  std::string& operator[](const formats::Token& token) {
    return texts_.at(static_cast<std::size_t>(&token - tokens_.data()));
  }

  void erase(formats::Tokens tokens) {
    for (const formats::Token& token : tokens) (*this)[token].clear();
  }

 private:
  formats::Tokens tokens_;
  std::vector<std::string> texts_;
};

/// A name that C++ takes as an identifier.
std::string cuda_identifier(std::string_view name);

/// Keywords, attributes, shifts, vector literals, and built-ins whose names hold a type or a width.
void respell(Edits& edits, bool single_precision_constants);

/// `.xy`, `.lo` and their like, which no member of a C++ class can stand for.
void rewrite_swizzles(Edits& edits);

}  // namespace stoker::cuda
