#include "result.hpp"

#include <array>
#include <charconv>

#include "support/hash.hpp"

namespace stoker::ze {
namespace {

struct Refusal : std::runtime_error {
  Refusal(ze_result_t code, const std::string& message) : runtime_error(message), result(code) {}
  ze_result_t result;
};

// It has no destructor, so calls can still fail while the thread exits.
thread_local std::array<char, 1024> last_message{};

ze_result_t result_for(ErrorCode code) {
  switch (code) {
    case ErrorCode::bad_input: return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    case ErrorCode::out_of_memory: return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    case ErrorCode::build_failed: return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
    case ErrorCode::unsupported: return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    case ErrorCode::device_lost: return ZE_RESULT_ERROR_DEVICE_LOST;
    default: return ZE_RESULT_ERROR_UNKNOWN;
  }
}

}  // namespace

void throw_result(ze_result_t result, fmt::string_view format, fmt::format_args args) {
  throw Refusal(result, fmt::vformat(format, args));
}

ze_result_t result_of_exception() noexcept {
  const auto note = [](const char* message, ze_result_t result) {
    write_text(last_message, message);
    return result;
  };
  try {
    throw;
  } catch (const Refusal& refusal) {
    return note(refusal.what(), refusal.result);
  } catch (const Error& error) {
    return note(error.what(), result_for(error.code()));
  } catch (const std::bad_alloc&) {
    return note("the host is out of memory", ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
  } catch (const std::exception& exception) {
    return note(exception.what(), ZE_RESULT_ERROR_UNKNOWN);
  } catch (...) {
    return note("the OpenCL driver threw an exception", ZE_RESULT_ERROR_UNKNOWN);
  }
}

const char* last_error() { return last_message.data(); }

void write_text(std::span<char> buffer, std::string_view text) {
  buffer[text.copy(buffer.data(), buffer.size() - 1)] = '\0';
}

void write_uuid(std::span<std::uint8_t, 16> uuid, std::initializer_list<std::string_view> parts) {
  const std::string digits = hash_of(parts);
  for (std::size_t index = 0; index < uuid.size(); ++index) {
    std::from_chars(&digits[2 * index], &digits[2 * index + 2], uuid[index], 16);
  }
}

}  // namespace stoker::ze
