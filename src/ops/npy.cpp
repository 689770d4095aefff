#include "stoker/npy.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "formats/npy.hpp"
#include "ops/call.hpp"
#include "runtime/faults/faults.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace stoker {
namespace {

/// Visits a buffer a piece at a time, each with host memory of its size, so that a file of any size
/// needs little of that.
template <class Visit>
void for_each_piece(const Buffer& buffer, const Visit& visit) {
  constexpr std::size_t piece_bytes = 8 * mib;
  std::vector<std::byte> host(std::min(piece_bytes, buffer.size()));
  for (std::size_t offset = 0; offset < buffer.size(); offset += piece_bytes) {
    const std::size_t size = std::min(piece_bytes, buffer.size() - offset);
    visit(buffer.sub(offset, size), std::span{host}.first(size));
  }
}

}  // namespace

Array load_npy(const Device& device, const std::filesystem::path& path) {
  InputFile file(path);
  const formats::NpyHeader header = formats::read_npy_header(file);
  if (header.shape.size() > max_rank) {
    bad_input("{}: it has {} axes, and an array has at most {}; reshape it before saving",
              path.string(), header.shape.size(), max_rank);
  }
  Shape stored = header.shape;
  if (header.fortran_order) std::ranges::reverse(stored);
  const Queue queue = device.queue();
  Array array = empty(queue, stored, header.dtype);
  for_each_piece(array.buffer(), [&](const Buffer& piece, std::span<std::byte> bytes) {
    formats::read_npy_data(file, header, bytes);
    queue.write(piece, bytes);
  });
  return header.fortran_order ? ops::contiguous(array.transpose()) : array;
}

void save_npy(const std::filesystem::path& path, const Array& array) {
  NpyOutput output(path);
  output.write(array);
  output.commit();
}

NpyOutput::NpyOutput(const std::filesystem::path& path)
    : file_(std::make_unique<OutputFile>(path)) {}
NpyOutput::NpyOutput(NpyOutput&& other) noexcept = default;
NpyOutput& NpyOutput::operator=(NpyOutput&& other) noexcept = default;
NpyOutput::~NpyOutput() = default;

void NpyOutput::write(const Array& array) {
  if (!file_ || written_)
    bad_input("NpyOutput: write() was already called; a file holds one array");
  const Queue queue = array.device().queue();
  const Array contiguous = ops::contiguous(array);
  // If writing fails, the file goes with it, so a part can never be committed.
  std::unique_ptr<OutputFile> file = std::move(file_);
  formats::write_npy_header(*file, {array.dtype(), {array.shape().begin(), array.shape().end()}});
  for_each_piece(contiguous.buffer(), [&](const Buffer& piece, std::span<std::byte> bytes) {
    queue.read(bytes, piece);
    file->write(bytes);
  });
  runtime::report_faults_in(array.buffer());
  file_ = std::move(file);
  written_ = true;
}

void NpyOutput::commit() {
  if (!file_ || !written_) bad_input("NpyOutput: there is nothing to commit; call write() first");
  const std::unique_ptr<OutputFile> file = std::move(file_);
  file->commit();
}

}  // namespace stoker
