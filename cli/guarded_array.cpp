#include "guarded_array.hpp"

#include <algorithm>
#include <utility>

#include "stoker/device.hpp"
#include "stoker/error.hpp"

namespace stoker::cli {
namespace {

// A multiple of every device's alignment, and of a page.
constexpr std::size_t guard_size = 65536;

}  // namespace

GuardedArray::GuardedArray(Array plain, std::size_t number) : number_(number) {
  const Device device = plain.device();
  const Shape shape = plain.shape();
  const DType dtype = plain.dtype();
  const std::size_t size = plain.buffer().size();
  try {
    allocate(device, shape, dtype, size);
    device.queue().copy(array_.buffer(), plain.buffer());
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) throw;
    // The device has no room for both.
    std::vector<std::byte> elements(size);
    std::exchange(plain, {}).copy_bytes_to(elements);
    allocate(device, shape, dtype, size);
    device.queue().write(array_.buffer(), elements);
  }
}

GuardedArray::GuardedArray(const Device& device, const Shape& shape, DType dtype,
                           std::size_t number)
    : number_(number) {
  // It is `empty` that refuses a shape that is too large.
  const std::size_t size = empty(device, shape, dtype).buffer().size();
  allocate(device, shape, dtype, size);
}

void GuardedArray::allocate(const Device& device, const Shape& shape, DType dtype,
                            std::size_t size) {
  const Queue queue = device.queue();
  if (size > device.properties().max_allocation - 2 * guard_size) {
    array_ = empty(device, shape, dtype);
    return;
  }
  const Buffer block = queue.allocate(guard_size + size + guard_size);
  // An offset into a plain cl_mem would add the making of a sub-buffer to each timed launch.
  const std::size_t start = block.address() != nullptr ? guard_size : 0;
  array_ = Array(block.sub(start, size), dtype, shape);
  after_ = block.sub(start + size, guard_size);
  queue.write(after_, pattern());
  if (start == 0) return;
  before_ = block.sub(0, guard_size);
  queue.write(before_, pattern());
}

// In every float type it is a negative number of modest size, which most arithmetic in place
// changes. A zero or a NaN would survive much of it.
std::vector<std::uint8_t> GuardedArray::pattern() const {
  std::vector<std::uint8_t> bytes(guard_size, 0xBF);
  for (std::size_t at = 0; at < bytes.size(); at += 2)
    bytes[at] = static_cast<std::uint8_t>(0x95 + number_);
  return bytes;
}

std::optional<std::ptrdiff_t> GuardedArray::stray_write() const {
  if (!after_) return std::nullopt;
  const Queue queue = array_.device().queue();
  const auto element = static_cast<std::ptrdiff_t>(size_of(array_.dtype()));
  const std::vector<std::uint8_t> expected = pattern();
  std::vector<std::uint8_t> found(guard_size);
  queue.read(found, after_);
  const auto last = std::mismatch(found.rbegin(), found.rend(), expected.rbegin()).first;
  if (last != found.rend()) return std::ssize(array_) + (found.rend() - last - 1) / element;
  if (!before_) return std::nullopt;
  queue.read(found, before_);
  const auto first = std::ranges::mismatch(found, expected).in1;
  if (first != found.end()) return -1 - (found.end() - first - 1) / element;
  return std::nullopt;
}

}  // namespace stoker::cli
