// STOKER_TEST_DEVICES names the devices to test, with commas between; by default it is all of them.
// A device that is named and missing is a failure, as is having none.

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <sstream>

#include "support/conformance.hpp"

namespace {

std::vector<std::string> devices_to_test() {
  std::vector<std::string> ids;
  const char* chosen = std::getenv("STOKER_TEST_DEVICES");
  std::istringstream names(chosen == nullptr ? "" : chosen);
  for (std::string name; std::getline(names, name, ',');) ids.push_back(sk::device(name).id());
  if (!ids.empty()) return ids;
  sk::best_device();  // Says what to install if there is none.
  for (const sk::Device& device : sk::devices()) ids.push_back(device.id());
  return ids;
}

std::string test_name(const testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace(name, ':', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(, Conformance, testing::ValuesIn(devices_to_test()), test_name);

}  // namespace

int main(int count, char** arguments) {
  // The Khronos loader cuts this list short in place, which would hide drivers from our children.
  const char* drivers = std::getenv("OCL_ICD_FILENAMES");
  const std::string whole_list = drivers == nullptr ? "" : drivers;
  try {
    // Drivers do not survive a fork, so tests of a whole process start the program again.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    testing::InitGoogleTest(&count, arguments);
  } catch (const sk::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  if (drivers != nullptr) setenv("OCL_ICD_FILENAMES", whole_list.c_str(), 1);
  return RUN_ALL_TESTS();
}
