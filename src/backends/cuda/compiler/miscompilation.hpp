#pragma once

#include <string_view>

namespace stoker::cuda {

/// Whether the assembler has merged a 16-bit min or max with a test of its result, as those of CUDA
/// 12.9 to 13.5 do for sm_90 and sm_100. The merged instruction works on two halves and puts both
/// answers in one predicate, so the test may follow the half that holds no value.
bool has_miscompiled_comparison(std::string_view cubin);

}  // namespace stoker::cuda
