#include "formats/npy.hpp"

#include <array>

#include "support/testing.hpp"

namespace {

using sk::DType;
using sk::formats::NpyHeader;
using Shape = std::vector<std::size_t>;

std::string npy_file(const std::string& type, const std::string& shape,
                     const std::string& data = "", char version = 1) {
  const std::string text =
      "{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + "}";
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(text.size());
  return std::string("\x93NUMPY") + version + '\0' + length + text + data;
}

NpyHeader header_of(const std::string& bytes) {
  const TemporaryFolder folder;
  sk::InputFile file(folder.write("a.npy", bytes));
  return sk::formats::read_npy_header(file);
}

TEST(Npy, EveryTypeAndShapeSurvivesARoundTrip) {
  const TemporaryFolder folder;
  const auto path = folder.path() / "a.npy";
  for (int type = 0; type <= static_cast<int>(DType::float64); ++type) {
    for (const Shape& shape : {Shape{}, Shape{3}, Shape{2, 0, 5}, Shape(64, 1)}) {
      const NpyHeader written{static_cast<DType>(type), shape, type % 2 == 0};
      sk::OutputFile output(path);
      write_npy_header(output, written);
      output.write(std::vector<std::byte>(written.data_size()));
      output.commit();
      sk::InputFile input(path);
      EXPECT_EQ((*input.size() - written.data_size()) % 64, 0);
      const NpyHeader read = sk::formats::read_npy_header(input);
      EXPECT_EQ(std::tie(read.dtype, read.shape, read.fortran_order, read.swapped),
                std::tie(written.dtype, written.shape, written.fortran_order, written.swapped));
    }
  }
}

TEST(Npy, ReadsEveryVersionAndByteOrder) {
  const TemporaryFolder folder;
  for (const char version : {'\1', '\2', '\3'}) {
    sk::InputFile file(folder.write("a.npy", npy_file("\">u2\"", "(2L,)", "\1\2\3\4", version)));
    const NpyHeader header = sk::formats::read_npy_header(file);
    std::array<std::uint16_t, 2> values{};
    const auto bytes = std::as_writable_bytes(std::span{values});
    read_npy_data(file, header, bytes);
    EXPECT_EQ(values, (std::array<std::uint16_t, 2>{0x102, 0x304}));
    EXPECT_TRUE(refuses({"truncated"}, [&] { read_npy_data(file, header, bytes); }));
  }
}

TEST(Npy, NamesWhatItCannotRead) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "empty"},
      {"1,2,3\n4,5,6", "not an .npy"},
      {"PK\3\4....", ".npz"},
      {npy_file("'<f4'", "()", "", 4), "version 4"},
      {npy_file("'|O'", "()"), "objects"},
      {npy_file("'<c8'", "()"), "complex"},
      {npy_file("'<U3'", "()"), "strings"},
      {npy_file("'<f16'", "()"), "f16"},
      {npy_file("[('a', '<f4'), ('b', '<i4')]", "()"), "structured"},
      {npy_file("'<f4'", "(-1,)"), "shape"},
      {npy_file("'<f4'", "(1.5,)"), "shape"},
      {npy_file("'<f4'", "(1000000, 1000000)"), "needs 4000000000000 bytes"},
      {npy_file("'<f4'", "(4294967296, 4294967296)"), "too large"}};
  for (const auto& bad : cases) {
    EXPECT_TRUE(refuses({"a.npy", bad.second}, [&] { header_of(bad.first); }));
  }
  const std::string whole = npy_file("'<i2'", "(1,)", "ab");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_TRUE(refuses({"a.npy"}, [&] { header_of(whole.substr(0, size)); })) << size;
  }
}

}  // namespace
