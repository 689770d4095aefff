#pragma once

// What the manual's C++ fragments use without declaring it. Making these builds no built-in kernel.

#include <cstdio>
#include <stdexcept>
#include <stoker/stoker.hpp>

namespace sk = stoker;
namespace bench = stoker::bench;

inline const sk::Device device = sk::best_device();
inline const sk::Queue queue = device.queue();
inline const sk::Kernel scale = sk::load_module(device, "scale.cl").kernel();

inline sk::Array matrix() { return sk::load_npy(device, "a.npy"); }
inline sk::Array a = matrix(), b = matrix(), c = matrix(), next = matrix(), out = matrix();
inline sk::Array p = matrix(), w = matrix(), weights = matrix(), whole = matrix(), x = matrix();
inline const sk::Array bias = matrix().at(0);
inline const sk::Array cube = matrix().reshape({16, 16, 16});
inline const std::size_t n = a.size();
inline const std::size_t blocks = n / 256;

inline const sk::Array quantity = sk::asarray(device, std::vector{1, 5, 3, 4});
inline const sk::Array region = sk::asarray(device, std::vector{0, 1, 1, 0});
inline const sk::Array price = sk::asarray(device, std::vector<float>{9, 7, 8, 6});
inline const sk::Array totals = sk::asarray(device, std::vector<float>{0, 0});

inline const sk::Buffer data = matrix().buffer(), original = matrix().buffer();
inline const sk::Buffer other_data = device.allocate(1024 * sizeof(float));
inline std::vector<float> input(n), output(n);
inline void check(const sk::Buffer& scaled) {
  queue.read(output, scaled);
  if (output[1] != a.to_vector<float>()[1] / 2) throw std::logic_error("it was not scaled once");
}
