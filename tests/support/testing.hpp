#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

#include "stoker/error.hpp"
#include "support/files.hpp"

namespace sk = stoker;

/// For a test whose tool is missing. CI installs every tool, so there it is a failure.
#define SKIP_EXCEPT_IN_CI(reason)                       \
  if (std::getenv("CI") != nullptr) FAIL() << (reason); \
  GTEST_SKIP() << (reason)

/// Succeeds if `action` throws an Error with this code, whose message holds each of `words`.
testing::AssertionResult fails_with(sk::ErrorCode code,
                                    std::initializer_list<std::string_view> words,
                                    const std::function<void()>& action);

/// fails_with for bad input.
inline testing::AssertionResult refuses(std::initializer_list<std::string_view> words,
                                        const std::function<void()>& action) {
  return fails_with(sk::ErrorCode::bad_input, words, action);
}

class TemporaryFolder : public sk::ScratchFolder {
 public:
  /// Writes a file, and any folders above it, and returns its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view contents) const;
};
