// A segment on a GPU: each item of a team holds PIECES vectors of it in registers. If WIDTH is more
// than 1, every segment is dense and is made of whole, aligned vectors.

// Which of the segment's vectors it is.
INLINE int piece_number(int piece) { return piece * TEAM + team_lane(); }
INLINE bool has_piece(Segment s, int piece) { return piece_number(piece) * WIDTH < (int)s.length; }

INLINE void load_pieces(vector* pieces, Segment s) {
  global const vector* from = (global const vector*)s.x;
  UNROLL for (int piece = 0; piece < PIECES; ++piece) {
    pieces[piece] = SPLAT(REAL, NOTHING);
    if (has_piece(s, piece)) pieces[piece] = from[piece_number(piece) * s.x_step];
  }
}

INLINE void store_pieces(const vector* pieces, Segment s, real scale) {
  global vector* to = (global vector*)s.y;
  UNROLL for (int piece = 0; piece < PIECES; ++piece) {
    if (has_piece(s, piece)) to[piece_number(piece) * s.y_step] = pieces[piece] * scale;
  }
}

INLINE void exponentiate(vector* pieces, real maximum) {
  UNROLL for (int piece = 0; piece < PIECES; ++piece) pieces[piece] = exp(pieces[piece] - maximum);
}

INLINE Summary summarise(Segment s, bool whole_row, local real* scratch) {
  vector pieces[PIECES];
  load_pieces(pieces, s);

  vector maximum = SPLAT(REAL, LOWEST);
  UNROLL for (int piece = 0; piece < PIECES; ++piece) maximum = fmax(maximum, pieces[piece]);
  Summary summary;
  summary.maximum = team_max(largest_lane(maximum), scratch);

  exponentiate(pieces, summary.maximum);
  vector sum = pieces[0];
  UNROLL for (int piece = 1; piece < PIECES; ++piece) sum += pieces[piece];
  summary.sum = team_sum(sum_of_lanes(sum), scratch);

  if (whole_row) store_pieces(pieces, s, 1 / summary.sum);
  return summary;
}

INLINE void normalise(Segment s, Summary row) {
  vector pieces[PIECES];
  load_pieces(pieces, s);
  exponentiate(pieces, row.maximum);
  store_pieces(pieces, s, 1 / row.sum);
}
