#pragma once

// The stored names of a row's members. JSON and CSV are written, and JSON is read, from this list.
// A name may be added, but none may change its meaning without a new json_version.

#include <array>
#include <string_view>
#include <variant>

#include "stoker/results.hpp"

namespace stoker::bench {

struct Field {
  const char* name;
  std::variant<std::string Row::*, double Row::*, bool Row::*, Status Row::*,
               std::vector<double> Row::*>
      member;
};

inline constexpr auto row_fields = std::to_array<Field>({
    {"op", &Row::op},
    {"kernel", &Row::kernel},
    {"dtype", &Row::dtype},
    {"shape", &Row::shape},
    {"path", &Row::path},
    {"status", &Row::status},
    {"reason", &Row::reason},
    {"device_us", &Row::device_us},
    {"spread", &Row::spread},
    {"rounds_us", &Row::rounds_us},
    {"throttled", &Row::throttled},
    {"round_trip_us", &Row::round_trip_us},
    {"bytes", &Row::bytes},
    {"flops", &Row::flops},
    {"rate", &Row::rate},
    {"unit", &Row::unit},
    {"share", &Row::share},
    {"share_of", &Row::share_of},
    {"error", &Row::error},
    {"tolerance", &Row::tolerance},
    {"check", &Row::check},
});

/// In the order of Status.
inline constexpr std::array<std::string_view, 4> status_names{"ok", "failed", "skipped", "thinned"};

/// A row with no time has no figures, and stores none.
inline bool has_figures(const Row& row) { return row.device_us > 0; }

}  // namespace stoker::bench
