// Telling a kernel file's language.

#include <algorithm>
#include <array>

#include "formats/source_text.hpp"
#include "formats/spirv/spirv.hpp"
#include "stoker/source.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace stoker {
namespace {

struct Extension {
  std::string_view name;
  Language language;
};

constexpr std::array<Extension, 8> extensions{{{".cl", Language::opencl_c},
                                               {".ocl", Language::opencl_c},
                                               {".opencl", Language::opencl_c},
                                               {".cu", Language::cuda},
                                               {".cuh", Language::cuda},
                                               {".ptx", Language::ptx},
                                               {".cubin", Language::cubin},
                                               {".spv", Language::spirv}}};

}  // namespace

Source read_source(const std::filesystem::path& path) {
  const std::string extension = to_lower(path.extension().string());
  const auto* known = std::ranges::find(extensions, extension, &Extension::name);
  const bool is_source = known != extensions.end() && (known->language == Language::opencl_c ||
                                                       known->language == Language::cuda);
  std::string code =
      read_file(path, is_source ? formats::max_source_size : formats::max_binary_size);
  if (code.starts_with("\177ELF") && extension != ".spv")
    return {Language::cubin, std::move(code), path};
  if (formats::is_spirv(code)) return {Language::spirv, std::move(code), path};
  if (known == extensions.end()) {
    bad_input("cannot tell the language of '{}'; a kernel file's name ends in one of {}",
              path.string(), join(extensions, ", ", &Extension::name));
  }
  return {known->language, std::move(code), path};
}

}  // namespace stoker
