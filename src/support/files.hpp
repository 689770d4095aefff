#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace stoker {

struct FileCloser {
  void operator()(std::FILE* file) const;
};

/// A file or pipe, read from front to back. Errors name the path.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  /// Unknown for a pipe.
  std::optional<std::size_t> size() const { return size_; }

  /// Returns the number of bytes read, which is less than asked only at the end of the file.
  std::size_t read(std::span<std::byte> bytes);

 private:
  std::filesystem::path path_;
  std::unique_ptr<std::FILE, FileCloser> file_;
  std::optional<std::size_t> size_;
};

/// The whole file. One larger than `limit` bytes is refused.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

/// Replaces a file whole or leaves it as it was: bytes go to a temporary file beside it, which
/// commit() renames. An existing file keeps its permissions, and a symbolic link is followed.
/// A pipe or device is written directly.
class OutputFile {
 public:
  /// Fails at once if the path cannot be written. Nothing stands beside it until the first write.
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span{text})); }
  /// Call it once, and write no more.
  void commit();

 private:
  void open_temporary();
  void remove_temporary() noexcept;
  [[noreturn]] void fail_to_write(int error) const;

  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::unique_ptr<std::FILE, FileCloser> file_;
};

/// Replaces a file with this text, as OutputFile does.
void write_file(const std::filesystem::path& path, std::string_view text);

/// A new private folder, removed with its contents at the end of the scope.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace stoker
