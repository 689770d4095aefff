#include "support/testing.hpp"

#include <cstdlib>
#include <fstream>

namespace fs = std::filesystem;

testing::AssertionResult fails_with(sk::ErrorCode code,
                                    std::initializer_list<std::string_view> words,
                                    const std::function<void()>& action) {
  try {
    action();
  } catch (const sk::Error& error) {
    const std::string_view message = error.what();
    if (error.code() != code) {
      return testing::AssertionFailure()
             << "the code is " << static_cast<int>(error.code()) << " in: " << message;
    }
    for (const std::string_view word : words) {
      if (message.find(word) == std::string_view::npos) {
        return testing::AssertionFailure() << "'" << word << "' is not in: " << message;
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

TemporaryFolder::TemporaryFolder() {
  std::string name = (fs::temp_directory_path() / "stoker-test-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TemporaryFolder::write(const fs::path& name, std::string_view contents) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << contents;
  return file;
}
