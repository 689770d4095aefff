#pragma once

// Intel's offline compiler, which needs no GPU and no Level Zero header.

#include <string>

#include "formats/source/translation_unit.hpp"

namespace stoker::level_zero {

enum class OclocStage { spirv, native };

struct OclocOutput {
  std::string binary;
  std::string log;
};

/// Compiles OpenCL C for a GPU such as "tgllp", "dg2" or "pvc". Flags that start with "-ze-" are
/// the driver's and are left out. Throws an Error that says what to install if ocloc is missing.
OclocOutput run_ocloc(const formats::TranslationUnit& unit, const std::string& target,
                      OclocStage stage);

/// Changes when ocloc is upgraded.
std::string ocloc_identity();

}  // namespace stoker::level_zero
