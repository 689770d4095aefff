// A segment on a GPU: each item of a team holds PIECES vectors of it in registers. If WIDTH is more
// than 1, every segment is dense and is made of whole, aligned vectors. Otherwise the team starts
// before the segment, at a multiple of SKEW elements of y, so that it writes whole lines.

#if CLUSTER > 1
#include "softmax/cluster.h"
#endif

// Which of the segment's vectors it is.
INLINE int piece_number(Segment s, int piece) { return piece * TEAM + team_lane() - s.skew; }
INLINE bool has_piece(Segment s, int piece) {
  return (uint)(piece_number(s, piece) * WIDTH) < (uint)s.length;
}

INLINE void load_pieces(vector* pieces, Segment s) {
  global const stored_vector* from = (global const stored_vector*)s.x;
  UNROLL for (int piece = 0; piece < PIECES; ++piece) {
    stored_vector value = SPLAT(STORED(STORAGE), ENCODE_ONE(STORAGE, NOTHING));
    if (has_piece(s, piece)) value = from[piece_number(s, piece) * s.x_step];
    pieces[piece] = DECODE(STORAGE, value);
  }
}

INLINE void store_pieces(const vector* pieces, Segment s, real scale) {
  global stored_vector* to = (global stored_vector*)s.y;
  UNROLL for (int piece = 0; piece < PIECES; ++piece) {
    const vector result = SCALED(pieces[piece], scale);
    if (has_piece(s, piece)) to[piece_number(s, piece) * s.y_step] = ENCODE(STORAGE, result);
  }
}

INLINE void shift_pieces(vector* pieces, real maximum) {
  UNROLL for (int piece = 0; piece < PIECES; ++piece) {
    pieces[piece] = UNSCALED(pieces[piece] - maximum);
  }
}

INLINE Summary summarise(Segment s, bool whole_row, local real* scratch) {
  vector pieces[PIECES];
  load_pieces(pieces, s);

  vector maximum = SPLAT(REAL, LOWEST);
  UNROLL for (int piece = 0; piece < PIECES; ++piece) maximum = fmax(maximum, pieces[piece]);
  Summary summary;
  summary.maximum = team_max(largest_lane(maximum), scratch);

  shift_pieces(pieces, summary.maximum);
  vector sum = SPLAT(REAL, 0);
  UNROLL for (int piece = 0; piece < PIECES; ++piece) sum +=
      LOG ? exp(pieces[piece]) : pieces[piece];
  summary.sum = team_sum(sum_of_lanes(sum), scratch);

#if CLUSTER > 1
  const Summary row = join_cluster(summary, scratch + TEAM_SCRATCH);
  const real behind = summary.maximum - row.maximum;
  store_pieces(pieces, s, LOG ? log(row.sum) - behind : exp(behind) / row.sum);
#else
  if (whole_row) store_pieces(pieces, s, SCALE_OF(summary.sum));
#endif
  return summary;
}

INLINE void normalise(Segment s, Summary row) {
  vector pieces[PIECES];
  load_pieces(pieces, s);
  shift_pieces(pieces, row.maximum);
  store_pieces(pieces, s, SCALE_OF(row.sum));
}
