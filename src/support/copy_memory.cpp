#include "support/copy_memory.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <cstring>

#include "support/numbers.hpp"

namespace stoker {

void copy_past_cache(std::byte* to, const std::byte* from, std::size_t size) {
  std::size_t done = 0;
#ifdef __SSE2__
  constexpr std::size_t line = 64;
  // A prefetcher stops at the end of a page, so several are read side by side.
  constexpr std::size_t page = 4 * kib;
  constexpr std::size_t block = 8 * page;
  if (size >= 256 * kib) {
    done = -address_of(to) % line;
    std::memcpy(to, from, done);
    for (; done + block <= size; done += block) {
      for (std::size_t first = done; first < done + page; first += line) {
        for (std::size_t at = first; at < first + block; at += page) {
          const auto* const source = reinterpret_cast<const __m128i*>(from + at);
          auto* const target = reinterpret_cast<__m128i*>(to + at);
          for (int i = 0; i < 4; ++i) _mm_stream_si128(target + i, _mm_loadu_si128(source + i));
        }
      }
    }
    _mm_sfence();
  }
#endif
  std::memcpy(to + done, from + done, size - done);
}

}  // namespace stoker
