#include "support/testing.hpp"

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

fs::path TemporaryFolder::write(const fs::path& name, std::string_view contents) const {
  fs::path file = path() / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << contents;
  return file;
}
