#pragma once

#include <fmt/core.h>

#include "stoker/error.hpp"

namespace stoker {

[[noreturn]] void throw_error(ErrorCode code, fmt::string_view format, fmt::format_args args);

/// Throws an Error. By convention the message reads "operation: what is wrong; the way out".
template <class... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  throw_error(code, format, fmt::make_format_args(args...));
}

template <class... Args>
[[noreturn]] void bad_input(fmt::format_string<Args...> format, Args&&... args) {
  throw_error(ErrorCode::bad_input, format, fmt::make_format_args(args...));
}

/// bad_input, thrown as an IndexError or a TypeError.
template <class Kind, class... Args>
[[noreturn]] void bad(fmt::format_string<Args...> format, Args&&... args) {
  throw Kind(fmt::vformat(format, fmt::make_format_args(args...)));
}

/// For destructors and background work, which have no caller to tell.
template <class Action>
void ignoring_errors(Action&& action) noexcept {
  try {
    action();
  } catch (...) {
    return;
  }
}

}  // namespace stoker
