#include "support/conformance.hpp"

namespace {

constexpr const char* common_kernels = R"(
__kernel void add(__global int* data, int amount) { data[get_global_id(0)] += amount; }

__kernel void scale(__global int* to, __global const int* from, int factor) {
  to[get_global_id(0)] = from[get_global_id(0)] * factor;
}

__kernel void slow_add(__global int* data, int count, int rounds) {
  uint state = rounds;
  for (int round = 0; round < rounds; ++round) state = (state ^ (state >> 7)) * 69069u + 1u;
  for (int index = 0; index < count; ++index) data[index] += state == 12345u ? 2 : 1;
}
)";

}  // namespace

Ints ramp(std::size_t count, int scale, int shift) {
  Ints values(count);
  for (std::size_t index = 0; index < count; ++index) {
    values[index] = static_cast<int>(index) * scale + shift;
  }
  return values;
}

sk::Kernel Conformance::common(std::string_view name) const {
  return sk::build_module(device, {.code = common_kernels}).kernel(name);
}

void Conformance::add_one_slowly(const sk::Queue& on, const sk::Buffer& buffer) const {
  constexpr int rounds = 5'000'000;
  on.launch(common("slow_add"), {.global = {1}}, buffer,
            static_cast<int>(buffer.size() / sizeof(int)), rounds);
}
