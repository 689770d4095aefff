#include "native_binary.hpp"

#include <array>
#include <cstring>

#include "result.hpp"
#include "support/hash.hpp"

namespace stoker::ze {
namespace {

// The magic, a hash of the rest, and then each field after its size.
constexpr std::string_view native_magic = "StokerZe1";
constexpr std::size_t hash_size = 32;
constexpr std::array native_fields{&NativeBinary::device, &NativeBinary::flags,
                                   &NativeBinary::spirv, &NativeBinary::program};

std::string_view take(std::string_view& bytes, std::size_t size) {
  if (size > bytes.size()) refuse(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, "the binary is truncated");
  const std::string_view front = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return front;
}

}  // namespace

std::string pack(const NativeBinary& binary) {
  std::string body;
  for (const auto field : native_fields) {
    const std::uint64_t size = (binary.*field).size();
    body.append(reinterpret_cast<const char*>(&size), sizeof size).append(binary.*field);
  }
  return std::string(native_magic) + hash_of({body}) + body;
}

NativeBinary unpack(std::string_view bytes) {
  if (take(bytes, native_magic.size()) != native_magic) {
    refuse(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, "the binary is another driver's; use SPIR-V");
  }
  if (const std::string_view hash = take(bytes, hash_size); hash != hash_of({bytes})) {
    refuse(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, "the binary is truncated or damaged");
  }
  NativeBinary binary;
  for (const auto field : native_fields) {
    std::uint64_t size = 0;
    std::memcpy(&size, take(bytes, sizeof size).data(), sizeof size);
    binary.*field = take(bytes, size);
  }
  return binary;
}

}  // namespace stoker::ze
