#pragma once

#include "ops/query/dense.hpp"

namespace stoker::ops {

inline std::size_t row_length(const Array& x) { return x.shape()[x.rank() - 1]; }

constexpr std::size_t bits_of_infinity(DType dtype) {
  switch (dtype) {
    case DType::float16: return 0x7c00;
    case DType::bfloat16: return 0x7f80;
    case DType::float32: return 0x7f80'0000;
    case DType::float64: return 0x7ff0'0000'0000'0000;
    default: return 0;
  }
}

/// A kernel of a file that includes query/key.h.
template <class... Macros>
const Kernel& sort_kernel(const Array& x, std::string_view file, std::string_view name,
                          const Macros&... macros) {
  return builtin_kernel(x.device(), file, name, bits_type(x.dtype()),
                        {{"SIGNED", is_signed_integer(x.dtype())},
                         {"INFINITE", bits_of_infinity(x.dtype())},
                         macros...});
}

}  // namespace stoker::ops
