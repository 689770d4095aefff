#pragma once

#include <cstddef>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>

#include "stoker/buffer.hpp"
#include "stoker/dtype.hpp"

namespace stoker {

#pragma GCC visibility push(default)

/// Local memory of this many bytes, for a `__local` pointer parameter.
struct Local {
  std::size_t size = 0;
};

/// One kernel argument. It owns its value and keeps its buffer alive.
class Argument {
 public:
  enum class Kind : std::uint8_t { buffer, pointer, scalar, bytes, local };

  /// With `element`, the launch also checks the type that the parameter points to.
  Argument(Buffer buffer, std::optional<DType> element = {})
      : kind_(Kind::buffer), dtype_(element), buffer_(std::move(buffer)) {}

  /// An address that the device can reach. One inside a Buffer is ordered, and from the launch on
  /// kept alive, like that buffer. Any other is the caller's to order and to keep.
  template <class T>
  Argument(T* pointer) : kind_(Kind::pointer), dtype_(find_dtype<T>()), pointer_(pointer) {}
  Argument(std::nullptr_t) : kind_(Kind::pointer) {}

  Argument(Local local) : kind_(Kind::local), local_size_(local.size) {}

  /// A number, or a struct by value. A Buffer that an aligned pointer in the struct leads into is
  /// ordered and kept alive too, and counts as written unless the launch also has it as read-only.
  template <class T>
    requires(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_array_v<T> &&
             !std::ranges::view<T>)
  Argument(const T& value) : Argument(std::as_bytes(std::span{&value, 1}), find_dtype<T>()) {}

  /// A value whose type is known only at run time: a number, or with no `dtype` a struct.
  static Argument from_bytes(std::span<const std::byte> bytes, std::optional<DType> dtype = {}) {
    return {bytes, dtype};
  }

  /// A buffer with bytes that describe it to a SelfLaunching kernel. Others take only the buffer.
  static Argument described(Buffer buffer, DType element, std::span<const std::byte> description) {
    Argument argument(description, element);
    argument.kind_ = Kind::buffer;
    argument.buffer_ = std::move(buffer);
    return argument;
  }

  Kind kind() const { return kind_; }
  std::optional<DType> dtype() const { return dtype_; }
  bool is_read_only() const { return read_only_; }
  const Buffer& buffer() const { return buffer_; }
  const void* pointer() const { return pointer_; }
  std::size_t local_size() const { return local_size_; }
  std::span<const std::byte> bytes() const { return std::as_bytes(std::span{bytes_}); }

 private:
  friend Argument read_only(Argument argument);

  Argument(std::span<const std::byte> bytes, std::optional<DType> dtype)
      : kind_(dtype ? Kind::scalar : Kind::bytes),
        dtype_(dtype),
        bytes_(reinterpret_cast<const char*>(bytes.data()), bytes.size()) {}

  Kind kind_;
  std::optional<DType> dtype_;
  bool read_only_ = false;
  Buffer buffer_;
  const void* pointer_ = nullptr;
  std::size_t local_size_ = 0;
  std::string bytes_;  // A string keeps a number without allocating.
};

/// Promises that the kernel does not write to this argument, as a `const` parameter does. Readers
/// on several queues may then overlap.
inline Argument read_only(Argument argument) {
  argument.read_only_ = true;
  return argument;
}

}  // namespace stoker

#pragma GCC visibility pop
