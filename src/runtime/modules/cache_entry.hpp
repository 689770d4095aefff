#pragma once

#include <string>
#include <string_view>

#include "backends/backend.hpp"

namespace stoker::runtime {

/// Part of every key. Change it with the encoding, or with how a back end builds or describes code.
inline constexpr std::string_view cache_entry_format = "1";

struct CacheEntry {
  std::string binary;
  backend::ModuleInfo info;
};

std::string encode_cache_entry(const CacheEntry& entry);
CacheEntry decode_cache_entry(std::string_view bytes);

}  // namespace stoker::runtime
