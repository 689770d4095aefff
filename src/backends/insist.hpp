#pragma once

#include <chrono>
#include <thread>

#include "support/error.hpp"

namespace stoker::backend {

/// Repeats a driver call for as long as the driver lacks the memory for it, up to a limit at which
/// the device counts as lost. It is for calls that wait for work or order it: after an error from
/// one, the caller would free or read memory that the device is still using.
template <class Call>
auto insist(Call call) {
  constexpr std::chrono::milliseconds pause(1);
  constexpr std::chrono::seconds patience(10);
  for (std::chrono::milliseconds waited(0);; waited += pause) {
    try {
      return call();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory) throw;
      if (waited >= patience) {
        fail(ErrorCode::device_lost, "{}, and has for {} seconds", error.what(), patience.count());
      }
    }
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace stoker::backend
