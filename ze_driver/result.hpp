#pragma once

// How calls answer: failures, and the specification's idioms for lists, text and extensions.

#include <level_zero/ze_api.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "support/error.hpp"

namespace stoker::ze {

[[noreturn]] void throw_result(ze_result_t result, fmt::string_view format, fmt::format_args args);

/// Ends the current call with `result`. zeDriverGetLastErrorDescription gives the message.
template <class... Args>
[[noreturn]] void refuse(ze_result_t result, fmt::format_string<Args...> format, Args&&... args) {
  throw_result(result, format, fmt::make_format_args(args...));
}

/// In a catch block: the exception's result. Its message becomes this thread's last error.
ze_result_t result_of_exception() noexcept;

const char* last_error();

/// The object behind a handle.
template <class Object, class Handle>
Object& object_of(Handle* handle) {
  if (handle == nullptr) refuse(ZE_RESULT_ERROR_INVALID_NULL_HANDLE, "a handle is null");
  return static_cast<Object&>(*handle);
}

/// A caller's array, which may be null only if it is empty.
template <class T>
std::span<T> array_of(T* items, std::uint32_t count) {
  if (items == nullptr && count != 0) {
    refuse(ZE_RESULT_ERROR_INVALID_SIZE, "an array of {} items is null", count);
  }
  return {items, count};
}

/// A count of 0 asks how many there are; any other, for that many at most.
template <class Item, class Fill>
void report_list(std::uint32_t& count, Item* items, std::size_t available, Fill fill) {
  const bool wants_items = count != 0 && items != nullptr;
  if (!wants_items || count > available) count = static_cast<std::uint32_t>(available);
  for (std::uint32_t index = 0; wants_items && index < count; ++index) fill(items[index], index);
}

/// Writes as much as fits, and a terminator.
void write_text(std::span<char> buffer, std::string_view text);

/// A size of 0, or no buffer, asks for the size, which counts the terminator.
template <class Size>
void report_text(Size& size, char* buffer, std::string_view text) {
  const bool wants_text = size != 0 && buffer != nullptr;
  if (!wants_text || size > text.size()) size = static_cast<Size>(text.size() + 1);
  if (wants_text) write_text({buffer, size}, text);
}

/// Zeroes the answers in a caller's structure.
template <class Properties>
void clear(Properties& properties) {
  Properties blank{};  // NOLINT(bugprone-invalid-enum-default-initialization): set below.
  blank.stype = properties.stype;
  blank.pNext = properties.pNext;
  properties = blank;
}

/// The structure of this type in a pNext chain, or null.
template <class Extension, class Void>
Extension* find_extension(Void* next, ze_structure_type_t type) {
  while (next != nullptr && static_cast<const ze_base_properties_t*>(next)->stype != type) {
    next = static_cast<const ze_base_properties_t*>(next)->pNext;
  }
  return static_cast<Extension*>(next);
}

/// The layout of several extensions that are newer than the headers.
struct OneWordExtension {
  ze_base_properties_t base;
  std::uint32_t value;
};

/// Fills an identifier from a hash of `parts`.
void write_uuid(std::span<std::uint8_t, 16> uuid, std::initializer_list<std::string_view> parts);

}  // namespace stoker::ze
