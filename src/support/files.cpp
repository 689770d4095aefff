#include "support/files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <random>
#include <system_error>

#include "support/error.hpp"
#include "support/text.hpp"

namespace stoker {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_on_file(const char* verb, const fs::path& path, int error) {
  const bool machine_at_fault = error == ENOSPC || error == EDQUOT || error == EIO ||
                                error == EMFILE || error == ENFILE || error == EFBIG;
  throw FileError(machine_at_fault ? ErrorCode::system : ErrorCode::bad_input,
                  fmt::format("cannot {} '{}': {}", verb, path.string(),
                              std::generic_category().message(error)),
                  error);
}

// Unlike fs::canonical, this also follows a link to a file that does not exist yet.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  std::error_code not_a_link;
  for (int links = 0; links < most_links; ++links) {
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) return path;
    path = path.parent_path() / next;
  }
  fail_on_file("write", path, ELOOP);
}

}  // namespace

void FileCloser::operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }

InputFile::InputFile(fs::path path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rbe")) {
  struct stat status{};
  if (!file_ || fstat(fileno(file_.get()), &status) != 0) fail_on_file("read", path_, errno);
  if (S_ISDIR(status.st_mode)) fail_on_file("read", path_, EISDIR);
  if (S_ISREG(status.st_mode)) size_ = static_cast<std::size_t>(status.st_size);
}

std::size_t InputFile::read(std::span<std::byte> bytes) {
  if (bytes.empty()) return 0;
  const std::size_t count = std::fread(bytes.data(), 1, bytes.size(), file_.get());
  if (std::ferror(file_.get()) != 0) fail_on_file("read", path_, errno);
  return count;
}

std::string read_file(const fs::path& path, std::size_t limit) {
  InputFile file(path);
  const auto check_size = [&](std::size_t size) {
    if (size <= limit) return;
    bad_input("cannot read '{}': it is over the limit of {}", path.string(), format_bytes(limit));
  };
  check_size(file.size().value_or(0));
  std::string text;
  text.reserve(file.size().value_or(0));
  std::array<char, 16384> piece{};
  while (const std::size_t count = file.read(std::as_writable_bytes(std::span{piece}))) {
    text.append(piece.data(), count);
    check_size(text.size());
  }
  return text;
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  struct stat status{};
  const bool exists = stat(path_.c_str(), &status) == 0;
  if (path_.empty() || (exists && !S_ISREG(status.st_mode))) {
    file_.reset(std::fopen(path_.c_str(), "wbe"));
    if (!file_) fail_to_write(errno);
    return;
  }
  // A rename would replace even a read-only file.
  if (exists && access(path_.c_str(), W_OK) != 0) fail_to_write(errno);
  std::error_code no_folder;
  target_ = fs::absolute(follow_links(path_), no_folder);  // The program may change its folder.
  if (no_folder) fail_to_write(no_folder.value());
  // Only a trial, since a crash in the work before the first write would strand the file.
  open_temporary();
  remove_temporary();
}

OutputFile::~OutputFile() { remove_temporary(); }

void OutputFile::open_temporary() {
  std::random_device random;
  fs::path name = target_.parent_path() / fmt::format(".stoker-{:08x}{:08x}", random(), random());
  file_.reset(std::fopen(name.c_str(), "wbxe"));
  if (!file_) fail_to_write(errno);
  temporary_ = std::move(name);
  if (struct stat old{}; stat(target_.c_str(), &old) == 0)
    fchmod(fileno(file_.get()), old.st_mode & ACCESSPERMS);
}

void OutputFile::remove_temporary() noexcept {
  file_.reset();
  if (!temporary_.empty()) unlink(temporary_.c_str());
  temporary_.clear();
}

void OutputFile::write(std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  if (!file_) open_temporary();
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail_to_write(errno);
}

void OutputFile::commit() {
  if (!file_) open_temporary();
  if (std::fclose(file_.release()) != 0) fail_to_write(errno);
  if (temporary_.empty()) return;
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail_to_write(errno);
  temporary_.clear();
}

void OutputFile::fail_to_write(int error) const { fail_on_file("write", path_, error); }

void write_file(const fs::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

ScratchFolder::ScratchFolder() {
  std::error_code unusable;
  const fs::path parent = fs::temp_directory_path(unusable);
  std::string name = (unusable ? "/tmp" : parent) / "stoker-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_on_file("make", name, errno);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace stoker
