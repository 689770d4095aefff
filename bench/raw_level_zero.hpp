#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "race.hpp"

namespace race {

#ifdef STOKER_HAS_LEVEL_ZERO
inline constexpr bool has_level_zero = true;
#else
inline constexpr bool has_level_zero = false;
#endif

/// A launch and the barrier that keeps an immediate list in order.
std::function<void()> level_zero_add(const sk::Device& device, std::array<void*, 3> arrays,
                                     std::uint32_t n);

/// Waits for the copy.
void level_zero_copy(const sk::Device& device, void* to, const void* from, std::size_t size);

}  // namespace race
