#pragma once

// Triton's entries in tests/fixtures/triton, and the choice among them with no device.

#include <filesystem>

#include "triton/shortlist.hpp"

namespace triton = stoker::triton;

inline const std::filesystem::path triton_fixtures = STOKER_SOURCE_DIR "/tests/fixtures/triton";

inline triton::Target cuda_target(const char* architecture = "sm_90") {
  triton::Target target{"cuda:0", {}};
  target.properties.architecture = architecture;
  target.properties.local_memory = 1 << 16;
  return target;
}

/// `folder` is among the fixtures, unless it is absolute.
inline triton::Shortlist shortlist_of(const std::filesystem::path& folder, const char* name,
                                      const triton::LoadOptions& options = {}) {
  return make_shortlist(cuda_target(), triton_fixtures / folder, name, options);
}

inline triton::Variant chosen(const triton::Shortlist& list,
                              const std::vector<stoker::Argument>& arguments) {
  return list.entries[choose(list, arguments).index].variant;
}
