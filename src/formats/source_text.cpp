#include "formats/source_text.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>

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

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

bool is_utf16(std::string_view text) {
  return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
}

// What Windows PowerShell's `>` writes, and Notepad calls Unicode.
std::string from_utf16(std::string text, std::string_view name) {
  std::string utf8(text.size() / 2 * 3, '\0');
  char* from = text.data();
  char* to = utf8.data();
  std::size_t unread = text.size();
  std::size_t room = utf8.size();
  if (iconv_t converter = iconv_open("UTF-8", "UTF-16"); address_of(converter) != UINTPTR_MAX) {
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
  }
  if (unread != 0) {
    bad_input("cannot read '{}' as UTF-16, from byte {} on; save it as UTF-8", name,
              text.size() - unread);
  }
  utf8.resize(utf8.size() - room);
  return utf8;
}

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

bool formats::has_byte_order_mark(std::string_view text) {
  return text.starts_with(utf8_mark) || is_utf16(text);
}

std::string formats::plain_text(std::string_view text, std::string_view name) {
  if (is_utf16(text)) return plain_text(from_utf16(std::string(text), name), name);
  take_prefix(text, utf8_mark);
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
