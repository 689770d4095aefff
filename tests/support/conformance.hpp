#pragma once

#include <random>
#include <string>
#include <vector>

#include "stoker/stoker.hpp"
#include "support/testing.hpp"

/// The suite that every back end passes. Each TEST_P runs once for each device.
class Conformance : public testing::TestWithParam<std::string> {
 protected:
  /// Fails the test if it left an error on the device.
  void TearDown() override { device.wait(); }

  /// The only kernel in a piece of OpenCL C.
  sk::Kernel compile(const std::string& code) const {
    return sk::build_module(device, {.code = code}).kernel();
  }

  template <class T>
  sk::Buffer upload(const std::vector<T>& values) const {
    sk::Buffer buffer = device.allocate(values.size() * sizeof(T));
    queue.write(buffer, values);
    return buffer;
  }

  template <class T>
  std::vector<T> download(const sk::Buffer& buffer) const {
    std::vector<T> values(buffer.size() / sizeof(T));
    buffer.device().queue().read(values, buffer);
    return values;
  }

  sk::Device device = sk::device(GetParam());
  sk::Queue queue = device.queue();
};
