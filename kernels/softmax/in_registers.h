// A segment on a GPU: each item of a team holds PIECES vectors of it in registers. If WIDTH is more
// than 1, every segment is dense and is made of whole, aligned vectors.

INLINE int piece_start(int piece) { return (piece * TEAM + team_lane()) * WIDTH; }

INLINE void load_pieces(vector* pieces, Segment s) {
  UNROLL for (int piece = 0; piece < PIECES; ++piece) {
    const int i = piece_start(piece);
    pieces[piece] = SPLAT(REAL, NOTHING);
    if (i < (int)s.length) pieces[piece] = LOAD_ALIGNED(REAL, s.x + i * s.x_step);
  }
}

INLINE void store_pieces(const vector* pieces, Segment s, real scale) {
  UNROLL for (int piece = 0; piece < PIECES; ++piece) {
    const int i = piece_start(piece);
    if (i < (int)s.length) STORE_ALIGNED(REAL, pieces[piece] * scale, s.y + i * s.y_step);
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
