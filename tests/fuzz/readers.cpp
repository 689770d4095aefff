#include "readers.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "stoker/error.hpp"
#include "support/files.hpp"

namespace stoker::fuzz {

namespace fs = std::filesystem;

bool Reader::accepts(std::string_view input) const {
  try {
    read(input);
    return true;
  } catch (const Error&) {
    return false;
  }
}

Samples Reader::cases() const { return files_in(fs::path("tests/fuzz/cases") / name); }

std::vector<Reader> readers() {
  std::vector<Reader> all = binary_readers();
  std::ranges::copy(text_readers(), std::back_inserter(all));
  return all;
}

Samples files_in(const fs::path& folder, std::initializer_list<std::string_view> extensions) {
  std::set<fs::path> paths;
  std::error_code absent;
  for (const auto& entry : fs::recursive_directory_iterator(STOKER_SOURCE_DIR / folder, absent)) {
    const bool wanted = extensions.size() == 0 ||
                        std::ranges::count(extensions, entry.path().extension().string()) > 0;
    if (wanted && entry.is_regular_file()) paths.insert(entry.path());
  }
  Samples files;
  for (const fs::path& path : paths) files.push_back(read_file(path, SIZE_MAX));
  return files;
}

fs::path scratch_path(const fs::path& name) {
  static const ScratchFolder folder;
  return folder.path() / name;
}

fs::path scratch_file(const fs::path& name, std::string_view contents) {
  fs::path path = scratch_path(name);
  // Some file systems wait for the disk when a file is written over.
  fs::remove(path);
  std::ofstream(path, std::ios::binary) << contents;
  return path;
}

void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(std::string("it should hold that ") + property);
}

}  // namespace stoker::fuzz
