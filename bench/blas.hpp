#pragma once

#include <functional>
#include <string>

#include "race.hpp"

namespace race {

/// A library set up to work on contiguous matrices. Making one throws Missing without it.
struct BlasCall {
  std::string name;
  std::function<void()> run;
  std::function<HostArray()> result;
};

BlasCall cublas(const Settings& settings, const sk::Array& a, const sk::Array& b);
BlasCall openblas(const Settings& settings, const sk::Array& a, const sk::Array& b);
BlasCall clblast(const Settings& settings, const sk::Array& a, const sk::Array& b);
BlasCall clblast_transpose(const Settings& settings, const sk::Array& x);

}  // namespace race
