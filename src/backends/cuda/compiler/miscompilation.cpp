#include "backends/cuda/compiler/miscompilation.hpp"

#include <array>
#include <cstdint>
#include <cstring>

namespace stoker::cuda {
namespace {

using Instruction = std::array<std::uint64_t, 2>;

// As in `VIMNMX.S16x2 R0, P1, P1, R2, RZ, !PT`.
bool writes_one_predicate_twice(const Instruction& instruction) {
  constexpr unsigned no_predicate = 7;
  const auto [low, high] = instruction;
  const bool is_min_or_max = (low & 0x1FF) == 0x48;
  const bool works_on_halves = (high & 0xEEFF) == 0x200;
  // An ELF table's offset and size could match the rest.
  const bool has_schedule = high >> 41 != 0;
  const unsigned first = high >> 17 & 7;
  const unsigned second = high >> 20 & 7;
  return is_min_or_max && works_on_halves && has_schedule && first == second &&
         first != no_predicate;
}

}  // namespace

// Code is aligned in the file. Data that looked like this instruction would cost only speed.
bool has_miscompiled_comparison(std::string_view cubin) {
  Instruction instruction{};
  for (std::size_t at = 0; at + sizeof instruction <= cubin.size(); at += sizeof instruction) {
    std::memcpy(instruction.data(), cubin.data() + at, sizeof instruction);
    if (writes_one_predicate_twice(instruction)) return true;
  }
  return false;
}

}  // namespace stoker::cuda
