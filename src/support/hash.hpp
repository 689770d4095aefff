#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace stoker {

/// A 128-bit hash as 32 hex digits. Moving text from one part to the next changes it.
std::string hash_of(std::initializer_list<std::string_view> parts);

}  // namespace stoker
