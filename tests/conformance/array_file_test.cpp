#include <array>
#include <filesystem>

#include "support/arrays.hpp"
#include "support/conformance.hpp"
#include "support/files.hpp"

namespace {

std::string npy_with(const std::string& dictionary, const std::string& data) {
  const std::string header = dictionary + "\n";
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header +
         data;
}

TEST_P(Conformance, NpyKeepsEveryType) {
  const TemporaryFolder folder;
  for (int number = 0; number <= static_cast<int>(sk::DType::float64); ++number) {
    const auto dtype = static_cast<sk::DType>(number);
    std::vector<std::byte> bytes(6 * sk::size_of(dtype));
    for (std::size_t i = 0; i < bytes.size(); i += 3) bytes[i] = std::byte{1};
    sk::save_npy(folder.path() / "x.npy", sk::from_bytes(device, bytes, {3, 2}, dtype));
    const sk::Array loaded = sk::load_npy(device, folder.path() / "x.npy");
    EXPECT_EQ(loaded.dtype(), dtype);
    EXPECT_EQ(loaded.shape(), (sk::Shape{3, 2}));
    EXPECT_EQ(download<std::byte>(loaded.buffer()), bytes);
  }
}

TEST_P(Conformance, NpyKeepsViewsAndArraysOfAnySize) {
  const TemporaryFolder folder;
  // The last is longer than the pieces that files are read and written in.
  for (const sk::Array& array :
       {random_array(device, {}), random_array(device, {0, 3}),
        random_array(device, {3, 5}).transpose(), random_array(device, {2'200'001})}) {
    sk::save_npy(folder.path() / "x.npy", array);
    const sk::Array loaded = sk::load_npy(device, folder.path() / "x.npy");
    EXPECT_EQ(loaded.shape(), array.shape());
    EXPECT_TRUE(holds(loaded, values_of(array)));
  }
}

TEST_P(Conformance, NpyInFortranOrderLoadsContiguous) {
  const TemporaryFolder folder;
  const auto path = folder.write(
      "x.npy", npy_with("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3)}", "adbecf"));
  const sk::Array loaded = sk::load_npy(device, path);
  EXPECT_EQ(loaded.shape(), (sk::Shape{2, 3}));
  EXPECT_EQ(download<char>(loaded.buffer()), (std::vector{'a', 'b', 'c', 'd', 'e', 'f'}));
}

TEST_P(Conformance, NpyWithTooManyAxesIsRefused) {
  const TemporaryFolder folder;
  const auto path = folder.write(
      "x.npy",
      npy_with("{'descr': '|u1', 'fortran_order': False, 'shape': (1,1,1,1,1,1,1,1,1)}", "a"));
  EXPECT_TRUE(refuses({"x.npy", "at most 8"}, [&] { sk::load_npy(device, path); }));
}

TEST_P(Conformance, NpyOutputReplacesAFileOnlyOnCommit) {
  const TemporaryFolder folder;
  const auto path = folder.write("x.npy", "old");
  const sk::Array x = array_of(device, {1, 2}, {2});
  sk::NpyOutput(path).write(x);
  sk::NpyOutput output(path);
  EXPECT_TRUE(refuses({"write()"}, [&] { output.commit(); }));
  output.write(x);
  EXPECT_TRUE(refuses({"one array"}, [&] { output.write(x); }));
  EXPECT_EQ(sk::read_file(path, 1000), "old");
  output.commit();
  EXPECT_TRUE(holds(sk::load_npy(device, path), {1, 2}));
  EXPECT_THROW(sk::NpyOutput(folder.path() / "missing" / "x.npy"), sk::Error);
}

}  // namespace
