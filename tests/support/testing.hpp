#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

#include "stoker/error.hpp"

namespace sk = stoker;

/// Succeeds if `action` throws an Error with this code, whose message holds each of `words`.
testing::AssertionResult fails_with(sk::ErrorCode code,
                                    std::initializer_list<std::string_view> words,
                                    const std::function<void()>& action);

/// fails_with for bad input.
inline testing::AssertionResult refuses(std::initializer_list<std::string_view> words,
                                        const std::function<void()>& action) {
  return fails_with(sk::ErrorCode::bad_input, words, action);
}

/// A new folder, removed with its contents at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }
  /// Writes a file, and any folders above it, and returns its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};
