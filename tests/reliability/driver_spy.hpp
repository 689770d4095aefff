#pragma once

// Stands between the back ends and their drivers, in every entry of their tables of functions. It
// counts the driver's objects and makes calls fail. Calls that release an object are never failed.

#include <functional>
#include <map>
#include <string>

#include "stoker/device.hpp"

namespace spy {

/// Lets `skipped` calls through, and answers the next `count` with the driver's "out of memory".
void fail_calls(long skipped, long count);
/// Answers every call with the driver's code for a lost device.
void lose_device();
/// Runs `action` once, as soon as `count` more calls have returned.
void after_calls(long count, std::function<void()> action);
/// Ends all of the above.
void stand_by();

long calls();
long failures();
const char* last_failed_call();

/// How many objects of each type are alive.
using Objects = std::map<std::string, long>;

/// Waits for the device and empties its pools first. Level Zero's events, which the back end keeps
/// for reuse, count only by their pools.
Objects objects_at_rest(const stoker::Device& device);

/// The types that there are more of than `allowed`, once drivers have had time for their callbacks.
Objects objects_beyond(const Objects& allowed, const stoker::Device& device);

}  // namespace spy
