#include "formats/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "formats/source/tokens.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace stoker::formats {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr std::size_t max_npy_header = mib;
constexpr std::size_t max_npy_rank = 64;
constexpr bool little_endian = std::endian::native == std::endian::little;

// In the order of DType.
constexpr std::array<std::string_view, 13> type_codes{"b1", "i1", "i2", "i4", "i8", "u1", "u2",
                                                      "u4", "u8", "f2", "V2", "f4", "f8"};

[[noreturn]] void refuse_npy(const InputFile& file, std::string_view problem) {
  bad_input("cannot load '{}': {}", file.path().string(), problem);
}

std::string read_up_to(InputFile& file, std::size_t size) {
  std::string text(size, '\0');
  text.resize(file.read(std::as_writable_bytes(std::span{text})));
  return text;
}

std::string read_header_part(InputFile& file, std::size_t size) {
  std::string text = read_up_to(file, size);
  if (text.size() < size) refuse_npy(file, "the file is truncated inside its header");
  return text;
}

// Returns the text of the header, and adds the bytes read to `offset`.
std::string read_header_text(InputFile& file, std::size_t& offset) {
  const std::string magic = read_up_to(file, npy_magic.size());
  if (magic.empty()) refuse_npy(file, "the file is empty");
  if (magic.starts_with("PK")) {
    refuse_npy(file, "it is an .npz archive; unzip it, or save one array with numpy.save");
  }
  if (magic != npy_magic) refuse_npy(file, "it is not an .npy file; write one with numpy.save");
  const int version = static_cast<unsigned char>(read_header_part(file, 2)[0]);
  if (version < 1 || version > 3) {
    refuse_npy(file, fmt::format("it has format version {}, and only 1 to 3 are known", version));
  }
  const std::string length = read_header_part(file, version == 1 ? 2 : 4);
  std::size_t size = 0;
  for (auto byte = length.rbegin(); byte != length.rend(); ++byte) {
    size = size << 8 | static_cast<unsigned char>(*byte);
  }
  if (size > max_npy_header) {
    refuse_npy(file,
               fmt::format("its header is over the limit of {}", format_bytes(max_npy_header)));
  }
  offset += magic.size() + 2 + length.size() + size;
  return read_header_part(file, size);
}

std::string_view unquoted(const Token& token) {
  if (token.kind != Token::Kind::quoted || token.text.size() < 2) return {};
  return token.text.substr(1, token.text.size() - 2);
}

// The header is a Python dictionary, whose tokens are also C's.
Tokens value_of_key(const InputFile& file, Tokens dictionary, std::string_view key) {
  for (const Tokens entry : split_at_commas(inside_brackets(dictionary, 0))) {
    if (entry.size() > 2 && unquoted(entry[0]) == key && entry[1].is(":")) return entry.subspan(2);
  }
  refuse_npy(file, fmt::format("its header is damaged: it has no '{}'", key));
}

std::string describe_type(std::string_view code) {
  switch (code.empty() ? '\0' : code[0]) {
    case 'O': return "Python objects";
    case 'c': return "complex numbers";
    case 'S':
    case 'U': return "strings";
    case 'M':
    case 'm': return "dates or times";
    default: return "values of the type " + c_string(code.substr(0, 32));
  }
}

void read_type(const InputFile& file, Tokens value, NpyHeader& header) {
  if (value[0].is("[")) refuse_npy(file, "it holds a structured array; save one field at a time");
  std::string_view code = unquoted(value[0]);
  header.swapped = code.starts_with(little_endian ? '>' : '<');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  const auto* found = std::ranges::find(type_codes, code);
  if (found == type_codes.end()) {
    refuse_npy(file, fmt::format("it holds {}; convert them with astype to bool, an integer type, "
                                 "float16, float32 or float64",
                                 describe_type(code)));
  }
  header.dtype = static_cast<DType>(found - type_codes.begin());
  header.swapped &= size_of(header.dtype) > 1;
}

std::vector<std::size_t> read_shape(const InputFile& file, Tokens value) {
  const auto refuse_shape = [&] {
    refuse_npy(file, "its header is damaged: the shape is " + c_string(spell(value).substr(0, 80)));
  };
  if (!value[0].is("(") || !value.back().is(")")) refuse_shape();
  std::vector<Tokens> sizes = split_at_commas(inside_brackets(value, 0));
  if (!sizes.empty() && sizes.back().empty()) sizes.pop_back();
  if (sizes.size() > max_npy_rank) {
    refuse_npy(file,
               fmt::format("it has {} axes, over the limit of {}", sizes.size(), max_npy_rank));
  }
  std::vector<std::size_t> shape;
  for (const Tokens size : sizes) {
    if (size.size() != 1) refuse_shape();
    std::string_view digits = size[0].text;
    take_suffix(digits, "L");  // From Python 2.
    const auto number = parse_whole<std::size_t>(digits);
    if (!number) refuse_shape();
    shape.push_back(*number);
  }
  return shape;
}

std::string shape_text(const std::vector<std::size_t>& shape) {
  return fmt::format("({}{})", join(shape, ", "), shape.size() == 1 ? "," : "");
}

void check_data_size(const InputFile& file, const NpyHeader& header, std::size_t offset) {
  // As in NumPy, the other axes of an empty array must also fit, so that strides cannot overflow.
  auto bytes = static_cast<std::ptrdiff_t>(size_of(header.dtype));
  for (const std::size_t size : header.shape) {
    if (size != 0 && __builtin_mul_overflow(bytes, size, &bytes)) {
      refuse_npy(file, fmt::format("the shape {} is too large", shape_text(header.shape)));
    }
  }
  if (!file.size() || fits_within(offset, header.data_size(), *file.size())) return;
  refuse_npy(file,
             fmt::format("the file is truncated: {} of shape {} needs {} bytes, and it has {}",
                         name_of(header.dtype), shape_text(header.shape), header.data_size(),
                         *file.size() - std::min(offset, *file.size())));
}

}  // namespace

std::size_t NpyHeader::data_size() const {
  std::size_t bytes = size_of(dtype);
  for (const std::size_t size : shape) bytes *= size;
  return bytes;
}

NpyHeader read_npy_header(InputFile& file) {
  std::size_t offset = 0;
  const std::string text = read_header_text(file, offset);
  const std::vector<Token> dictionary = tokenize(text);
  NpyHeader header;
  read_type(file, value_of_key(file, dictionary, "descr"), header);
  const Token order = value_of_key(file, dictionary, "fortran_order")[0];
  if (!order.is_any({"True", "False"})) {
    refuse_npy(file, "its header is damaged: 'fortran_order' is neither True nor False");
  }
  header.fortran_order = order.is("True");
  header.shape = read_shape(file, value_of_key(file, dictionary, "shape"));
  check_data_size(file, header, offset);
  return header;
}

void read_npy_data(InputFile& file, const NpyHeader& header, std::span<std::byte> bytes) {
  if (file.read(bytes) < bytes.size()) {
    refuse_npy(file,
               fmt::format("the file is truncated: {} of shape {} needs {} bytes",
                           name_of(header.dtype), shape_text(header.shape), header.data_size()));
  }
  if (!header.swapped) return;
  const std::size_t size = size_of(header.dtype);
  for (; bytes.size() >= size; bytes = bytes.subspan(size)) std::ranges::reverse(bytes.first(size));
}

void write_npy_header(OutputFile& file, const NpyHeader& header) {
  if (header.shape.size() > max_npy_rank) {
    bad_input("cannot save an array of {} axes: the limit is {}", header.shape.size(),
              max_npy_rank);
  }
  char order = little_endian != header.swapped ? '<' : '>';
  if (size_of(header.dtype) == 1) order = '|';
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': {}, 'shape': {}, }}", order,
                                 type_codes.at(static_cast<std::size_t>(header.dtype)),
                                 header.fortran_order ? "True" : "False", shape_text(header.shape));
  // The data starts at a multiple of 64 bytes, after the magic, the version and the length.
  constexpr std::size_t prefix_size = npy_magic.size() + 4;
  text.resize(round_up(prefix_size + text.size() + 1, 64) - prefix_size, ' ');
  text.back() = '\n';
  const std::string prefix{'\1', '\0', static_cast<char>(text.size() % 256),
                           static_cast<char>(text.size() / 256)};
  file.write(std::string(npy_magic) + prefix + text);
}

}  // namespace stoker::formats
