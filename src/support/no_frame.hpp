#pragma once

/// For a function that is on the stack while a driver launches. A driver's calls go deep enough to
/// overflow the CPU's predictor of returns, so each frame above them costs about 15 ns.
#define STOKER_NO_FRAME [[gnu::always_inline]] inline
