#pragma once

#include <functional>
#include <string>

#include "race.hpp"

namespace race {

/// A library set up to multiply two contiguous matrices. Making one throws Missing without it.
struct Multiplier {
  std::string name;
  std::function<void()> run;
  std::function<HostArray()> result;
};

Multiplier cublas(const Settings& settings, const sk::Array& a, const sk::Array& b);
Multiplier openblas(const Settings& settings, const sk::Array& a, const sk::Array& b);
Multiplier clblast(const Settings& settings, const sk::Array& a, const sk::Array& b);

}  // namespace race
