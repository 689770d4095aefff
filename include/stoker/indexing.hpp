#pragma once

// NumPy's `x[...]`. Indices that do not suit the array throw an IndexError. Work goes to the
// default queue, and only a mask, which decides a size, may make the call wait.

#include <initializer_list>
#include <span>
#include <variant>

#include "stoker/operation.hpp"

namespace stoker {

#pragma GCC visibility push(default)

/// NumPy's `None`: a new axis of size 1.
struct NewAxis {};
/// NumPy's `...`: all the axes that the other indices leave.
struct Ellipsis {};

/// An array holds integers, or is a bool mask of as many axes as it has. At most one is an array.
using Index = std::variant<std::ptrdiff_t, Slice, NewAxis, Ellipsis, Array>;

/// `x[indices]`: a view, or if one of them is an array, a copy that take() or compress() makes.
Array select(const Array& x, std::span<const Index> indices);
inline Array select(const Array& x, std::initializer_list<Index> indices) {
  return select(x, std::span{indices});
}

/// `x[indices] = value`, which is broadcast, and converted as astype() does. Where an array repeats
/// an index, the last value stays. One that is out of range stores nothing, and fails as in take().
void assign(const Array& x, std::span<const Index> indices, const Operand& value);
inline void assign(const Array& x, std::initializer_list<Index> indices, const Operand& value) {
  assign(x, std::span{indices}, value);
}

}  // namespace stoker

#pragma GCC visibility pop
