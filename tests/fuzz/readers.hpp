#pragma once

// Each of our readers as a function of bytes, for the fuzzer and for the seeded tests.

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stoker::fuzz {

using Samples = std::vector<std::string>;

struct Reader {
  /// Also the folder under cases/ that keeps the inputs on which it once failed.
  std::string_view name;
  /// Refuses with an Error. Any other exception is a fault.
  void (*read)(std::string_view input);
  /// Inputs that it accepts.
  Samples (*samples)();

  bool accepts(std::string_view input) const;
  Samples cases() const;
};

std::vector<Reader> readers();
std::vector<Reader> binary_readers();
std::vector<Reader> text_readers();

/// The files at any depth under a folder of the repository, in order of path.
Samples files_in(const std::filesystem::path& folder,
                 std::initializer_list<std::string_view> extensions = {});

/// A path in a folder that lasts as long as the process.
std::filesystem::path scratch_path(const std::filesystem::path& name);
std::filesystem::path scratch_file(const std::filesystem::path& name, std::string_view contents);

/// Reports a fault unless `property` holds.
void require(bool holds, const char* property);

}  // namespace stoker::fuzz
