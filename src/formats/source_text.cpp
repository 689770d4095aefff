#include "formats/source_text.hpp"

#include <iconv.h>

#include "support/error.hpp"
#include "support/text.hpp"

namespace stoker::formats {
namespace {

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

bool has_byte_order_mark(std::string_view text) {
  return text.starts_with(utf8_mark) || is_utf16(text);
}

std::string plain_text(std::string_view text, std::string_view name) {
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

}  // namespace stoker::formats
