#pragma once

#include <cstddef>

namespace stoker {

/// memcpy for a part of something too large for the cache. The C library sees only the part, so it
/// would fetch each line of the target before overwriting it.
void copy_past_cache(std::byte* to, const std::byte* from, std::size_t size);

}  // namespace stoker
