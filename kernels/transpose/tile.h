// What the transposing kernels share. Array 0 is written and array 1 is read. `x` runs along
// the last axis, in which the first is stored, and `y` along the axis Y_AXIS, in which the second
// is. A group moves one tile of TILE_X x TILE_Y, and the tiles reach SKEW past the end of x.
// DENSE says that both of those strides are 1.
//
// With IN_PLACE the arrays are a square matrix and its transpose, and a group swaps two tiles.

#include "vector.h"

#define ARRAYS 2
#include "layout.h"

typedef REAL element;

// One array's part of a tile.
typedef struct {
  long first;
  long x_stride;
  long y_stride;
} Part;

typedef struct {
  Part to;
  Part from;
  long x;  // Of its corner.
  long y;
  int width;  // Within the arrays.
  int height;
} Tile;

INLINE long place(Part part, int x, int y) {
  return part.first + x * part.x_stride + y * part.y_stride;
}

INLINE Tile locate_tile(const Layout* layout, ulong number) {
  Tile tile = {{layout->offsets[0], layout->strides[0][RANK - 1], layout->strides[0][Y_AXIS]},
               {layout->offsets[1], layout->strides[1][RANK - 1], layout->strides[1][Y_AXIS]}};
  if (DENSE) tile.to.x_stride = tile.from.y_stride = 1;
  UNROLL for (int axis = RANK - 1; axis >= 0; --axis) {
    const int side = axis == RANK - 1 ? TILE_X : axis == Y_AXIS ? TILE_Y : 1;
    const ulong length = layout->shape[axis] + (axis == RANK - 1 ? SKEW : 0);
    const ulong tiles = (length + side - 1) / side;
    const ulong rest = axis == 0 ? 0 : number / tiles;
    const long index = (number - rest * tiles) * side;
    tile.to.first += index * layout->strides[0][axis];
    tile.from.first += index * layout->strides[1][axis];
    if (axis == RANK - 1) tile.x = index;
    if (axis == Y_AXIS) tile.y = index;
    number = rest;
  }
  tile.width = min((long)TILE_X, layout->shape[RANK - 1] - tile.x);
  tile.height = min((long)TILE_Y, layout->shape[Y_AXIS] - tile.y);
  return tile;
}

// In place, the tile across the diagonal.
INLINE Tile mirror_of(Tile tile) {
  const Tile mirror = {{tile.from.first, tile.from.y_stride, tile.from.x_stride},
                       {tile.to.first, tile.to.y_stride, tile.to.x_stride},
                       tile.y,
                       tile.x,
                       tile.height,
                       tile.width};
  return mirror;
}
