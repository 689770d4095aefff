// Notes a fault if the least of an integer power's exponents is negative. REAL is their type.

#include "fault.h"

kernel void check_exponent(global const REAL* least, global long* faults) {
  if (*least < 0) note_fault(faults, *least, 0, 0);
}
