#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <string_view>
#include <vector>

/// Operands for a matrix product, chosen to break the float32 contract if anything can.
namespace matmul_data {

/// A place in an operand, with two random numbers. A line is a row of A or a column of B.
struct Place {
  std::size_t line;
  std::size_t k;
  std::size_t depth;
  float normal;
  float uniform;  ///< In [0, 1).

  /// An exponent from `least` up that depends on the line.
  int by_line(int least, std::size_t count) const { return least + static_cast<int>(line % count); }
  /// The same for the position along K.
  int by_k(int least, std::size_t count) const { return least + static_cast<int>(k * 37 % count); }
};

using Fill = float (*)(Place);

struct Kind {
  std::string_view name;
  Fill a;
  Fill b;
};

inline float normal(Place p) { return p.normal; }
inline float uniform(Place p) { return p.uniform; }
inline float relu(Place p) { return std::fmax(p.normal, 0.0F); }
inline float ones(Place /*unused*/) { return 1; }
inline float sparse(Place p) { return p.uniform < 0.02F ? p.normal : 0; }
inline float constant(Place p) { return 0.1F + 0.0137F * static_cast<float>(p.line % 101); }

/// A softmax row, but for its divisor.
template <int sharpness>
float softmax(Place p) {
  return std::exp(sharpness * (p.normal - 3));
}

template <int least, int count>
float scaled_by_line(Place p) {
  return std::ldexp(p.normal, p.by_line(least, count));
}

template <int sign>
float scaled_by_k(Place p) {
  return std::ldexp(p.normal, sign * p.by_k(-30, 61));
}

template <int bits>
float spread(Place p) {
  return std::ldexp(p.normal, static_cast<int>(p.uniform * bits) - bits / 2);
}

/// One value in each line is up to 2^49 times the rest, which have its sign.
inline float outlier(Place p) {
  return std::ldexp(1 + p.uniform, p.k == p.line * 61 % p.depth ? p.by_line(0, 50) : 0);
}

/// Huge values at `parity` of every 16, where the other parity has zeros.
template <std::size_t parity, int least, int count>
float huge_beside_zero(Place p) {
  if (p.k % 16 == parity) return std::ldexp(1.0F, p.by_line(least, count));
  return p.k % 16 == 1 - parity ? 0 : 1 + p.uniform;
}

/// After a 1, terms just short of its last place: rounding keeps them, and truncation does not.
inline float short_of_an_ulp(Place p) { return p.k == 0 ? 1 : 0x1.ffcp-24F; }

/// Values that two float16 pieces hold least well.
inline float between_halves(Place p) {
  return 1 + 0x1p-11F - 0x1p-23F * static_cast<float>(1 + p.line % 7);
}

/// About one line in ten has NaN or an infinity, and zeros turn some infinities into NaN.
inline float not_finite(Place p) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  if (p.uniform * static_cast<float>(p.depth) > 0.1F) return p.uniform > 0.9F ? 0 : p.normal;
  if (p.normal > 1) return std::numeric_limits<float>::quiet_NaN();
  return std::copysign(infinity, p.normal);
}

inline float some_zero_lines(Place p) { return p.line % 5 == 0 ? 0 : p.normal; }

/// One line in 37 is on a scale of its own at one place, which only one such line in B meets with
/// a zero. So few results are affected that each is repaired alone.
inline float rare_huge(Place p) { return p.k == 3 && p.line % 37 == 0 ? 0x1p60F : p.normal; }
inline float rare_zero(Place p) { return p.k == 3 && p.line % 37 == 0 ? 0 : p.normal; }

inline float identity(Place p) { return p.k == p.line ? 1 : 0; }
inline float permutation(Place p) { return p.k == (p.line * 7 + 3) % p.depth ? 1 : 0; }
inline float one_hot(Place p) { return p.k == p.line * p.line % 13 ? 1 : 0; }

template <int largest>
float integers(Place p) {
  return std::floor(p.uniform * (2 * largest + 1)) - largest;
}

inline std::vector<Kind> ordinary() {
  return {{"normal", normal, normal},
          {"uniform", uniform, uniform},
          {"ReLU", relu, relu},
          {"softmax rows", softmax<1>, normal}};
}

inline std::vector<Kind> hostile() {
  return {{"constants", constant, constant},
          {"opposite scales", scaled_by_k<1>, scaled_by_k<-1>},
          {"huge meets zero", huge_beside_zero<0, 0, 60>, huge_beside_zero<1, 0, 1>},
          {"huge meets zero both ways", huge_beside_zero<0, 20, 8>, huge_beside_zero<1, 20, 8>},
          {"huge meets zero rarely", rare_huge, rare_zero},
          {"outliers in A", outlier, uniform},
          {"outliers in B", uniform, outlier},
          {"sharp softmax by sparse", softmax<10>, sparse},
          {"spread of 2^24", spread<24>, spread<24>},
          {"spread of 2^80", spread<80>, spread<80>},
          {"subnormals", scaled_by_line<-148, 28>, scaled_by_line<100, 1>},
          {"largest by small", scaled_by_line<110, 15>, scaled_by_line<-110, 10>},
          {"small by small", scaled_by_line<-45, 1>, scaled_by_line<-45, 1>},
          {"short of an ulp", short_of_an_ulp, ones},
          {"between halves", between_halves, between_halves},
          {"zero lines", some_zero_lines, some_zero_lines}};
}

inline std::vector<Kind> non_finite() {
  return {{"not finite", not_finite, not_finite},
          {"not finite by zero lines", not_finite, some_zero_lines}};
}

inline std::vector<Kind> exact() {
  return {{"identity on the left", identity, spread<80>},
          {"identity on the right", normal, identity},
          {"permutation on the left", permutation, normal},
          {"permutation on the right", spread<80>, permutation},
          {"one-hot on the left", one_hot, normal},
          {"one-hot on the right", normal, one_hot},
          {"large integers in A", integers<2048>, integers<7>},
          {"large integers in B", integers<7>, integers<2048>}};
}

}  // namespace matmul_data
