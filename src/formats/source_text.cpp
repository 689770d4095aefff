#include "formats/source_text.hpp"

#include <algorithm>
#include <array>

#include "formats/spirv.hpp"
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

std::string formats::plain_text(std::string_view text, std::string_view name) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    bad_input("cannot read '{}': it is in UTF-16; save it as UTF-8", name);
  }
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  // Compilers count a terminator in the size of their output, and DOS ended files with Ctrl-Z.
  while (text.ends_with('\0') || text.ends_with('\x1A')) text.remove_suffix(1);
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
    bad_input("cannot read '{}': byte {} is zero, so it is not UTF-8 text", name, zero);
  }
  std::string plain;
  plain.reserve(text.size() + 1);
  for (std::size_t end = text.find('\r'); end != std::string_view::npos; end = text.find('\r')) {
    plain.append(text, 0, end);
    text.remove_prefix(end + 1);
    if (!text.starts_with('\n')) plain += '\n';
  }
  plain += text;
  if (!plain.ends_with('\n')) plain += '\n';
  return plain;
}

}  // namespace stoker
