// Finds single elements of a Layout by their number in C order. Include layout.h first.
//
// With NARROW, the number of elements and every distance within an array are below 2^31, and the
// layout is Layout::narrow_argument(): each size has above it the multiplier that divides by it.
// On a GPU that takes a tenth of the instructions.

#if NARROW
typedef int Place;

INLINE Place size_of_axis(const Layout* layout, int axis) { return (uint)layout->shape[axis]; }

INLINE Place divide_by_axis(Place number, const Layout* layout, int axis) {
  const uint high = mul_hi((uint)number, (uint)(layout->shape[axis] >> 32));
  return (high + (uint)number) >> (32 - clz((uint)layout->shape[axis] - 1));
}
#else
typedef long Place;

INLINE Place size_of_axis(const Layout* layout, int axis) { return layout->shape[axis]; }

INLINE Place divide_by_axis(Place number, const Layout* layout, int axis) {
  return (ulong)number / (ulong)layout->shape[axis];
}
#endif

INLINE Place element_count(const Layout* layout) {
  return (Place)layout->rows * size_of_axis(layout, RANK - 1);
}

// Sets `places` to an element's distance from the first, in each array.
INLINE void locate_element(Place* places, const Layout* layout, Place number) {
  UNROLL for (int array = 0; array < ARRAYS; ++array) places[array] = 0;
  UNROLL for (int axis = RANK - 1; axis >= 0; --axis) {
    const Place rest = axis == 0 ? 0 : divide_by_axis(number, layout, axis);
    const Place index = number - rest * size_of_axis(layout, axis);
    UNROLL for (int array = 0; array < ARRAYS; ++array) {
      places[array] += index * (Place)layout->strides[array][axis];
    }
    number = rest;
  }
}
