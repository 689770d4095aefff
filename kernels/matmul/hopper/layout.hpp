// The workspace and launch shapes of the Hopper matmuls, shared by their kernels and the host.
//
// A "line" is a row of A or a column of B, so both operands are lines of K values. Only float32
// has a workspace:
//   slices    For each panel of 128 lines (A's, then B's) and each block of 64 of K, a plane of
//             high float16 pieces and a plane of low ones. A slice is stored exactly as wgmma reads
//             it (K-major, 128-byte swizzle), so a linear bulk copy loads it, with no tensor map.
//   lines     For each line, padding included, two floats: see `Line` in guard.cuh.
//   partials  Where K is cut into parts, the sums of each part for each quarter of a patch.
//   rejected  For each patch of C, four bytes: the results that the guard rejected in each quarter.
// A prepared operand has slices and lines of its own. Every run rewrites all that it reads of the
// rest, so nothing is cleared between runs.
#pragma once

namespace stoker::hopper {

constexpr int panel_lines = 128;
constexpr int block_depth = 64;
constexpr int plane_bytes = panel_lines * block_depth * 2;
constexpr int slice_bytes = 2 * plane_bytes;
// Low pieces are stored this much too large, which gives them the range of the high ones.
constexpr float low_scale = 0x1p11F;
// The part of the contract's error bound that the guard lets underflow take.
constexpr float underflow_share = 0.125F;

// The epilogue's numbers. The bias's count floats.
struct Terms {
  long long bias_offset;
  long long bias_row_stride;
  long long bias_column_stride;
  float alpha;
  float beta;
};

// split: a cluster owns a strip of lines, and each of its blocks holds a slab of it at a time.
// Thin strips let several blocks share an SM, which overlaps their reading and writing.
constexpr int strip_lines = 8;
constexpr int split_threads = 32 * strip_lines;
constexpr int largest_split_cluster = 8;
// In floats. Both are 1 more than a multiple of 32, to spread lines and blocks of K over the banks.
constexpr int slab_line_pitch = block_depth + 1;
constexpr int slab_block_pitch = strip_lines * block_depth + 32 + 1;

// multiply: a pair of blocks takes two panels of A and shares the panels of B.
constexpr int step_depth = 16;
constexpr int multiply_threads = 384;
constexpr int warp_rows = 16;
constexpr int pair_blocks = 2;
constexpr int ring_slots = 7;
constexpr int multiply_shared_bytes = ring_slots * (slice_bytes + 16);

// halves: a tile is made of square boxes. A slot of the ring holds those of A and then those of B.
constexpr int box_side = block_depth;
constexpr int box_bytes = plane_bytes / 2;
constexpr int halves_scratch_bytes = 8 * box_side * 4;  // For each math warp.

// Each SM holds `on_each_sm` blocks, for tiles of `down` x `across` boxes. With two, one has the
// tensor cores while the other stores its results. One alone has a longer ring.
struct HalvesTiling {
  int down;
  int across;
  int on_each_sm;

  constexpr int threads() const { return 128 * down + 32; }
  constexpr int slot_bytes() const { return (down + across) * box_bytes; }
  constexpr int slots() const { return 192 * 1024 / on_each_sm / slot_bytes(); }
  constexpr int ring_bytes() const { return slots() * (slot_bytes() + 16); }
  constexpr int shared_bytes() const { return ring_bytes() + 4 * down * halves_scratch_bytes; }
};

// join: a thread for every four sums of a quarter of a patch.
constexpr int quarter_fours = warp_rows * panel_lines / 4;

// repair: one block for each patch of C, or for each piece of a patch that is cut in both sides.
constexpr int repair_threads = 128;
constexpr int patch_rows = 64;
constexpr int patch_columns = panel_lines;
constexpr int patch_pieces = 4;
constexpr int stage_depth = 32;
constexpr int stage_count = 2;
constexpr int stage_padding = 4;  // Floats, to spread K over the banks.
constexpr int repair_shared_bytes =
    stage_count * stage_depth * (patch_rows + patch_columns + 2 * stage_padding) * 4;

}  // namespace stoker::hopper
