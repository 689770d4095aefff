#include "config.h"

kernel void area(global real* x) { x[0] = SQUARE(TILE); }
