#pragma once

#include <random>
#include <string>
#include <vector>

#include "stoker/stoker.hpp"
#include "support/testing.hpp"

using Ints = std::vector<int>;

/// 0, 1, 2 and so on, each times `scale` plus `shift`.
Ints ramp(std::size_t count, int scale = 1, int shift = 0);

/// The suite that every back end passes. Each TEST_P runs once for each device.
class Conformance : public testing::TestWithParam<std::string> {
 protected:
  /// Fails the test if it left an error on the device.
  void TearDown() override { device.wait(); }

  /// The only kernel in a piece of OpenCL C.
  sk::Kernel compile(const std::string& code) const {
    return sk::build_module(device, {.code = code}).kernel();
  }

  /// One of the small kernels that the runtime's tests share.
  sk::Kernel common(std::string_view name) const;

  /// Queues a few milliseconds of work that ends by adding 1 to each int of `buffer`.
  void add_one_slowly(const sk::Queue& on, const sk::Buffer& buffer) const;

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
