#pragma once

#include <string_view>

namespace stoker {

/// One instance that is never destroyed, so static objects can use it while the process exits.
template <class T>
T& immortal() {
  static T* const instance = new T();
  return *instance;
}

/// A variable's value, or `otherwise` if it is not set. A set-user-ID program gets none, since they
/// name files to write and code to load.
std::string_view environment(const char* name, std::string_view otherwise = {});

/// Called before a driver is first used. A child forked after this cannot use drivers.
void watch_for_fork();

/// Throws unless drivers_usable(). A forked child's copy of a driver has lost its threads and may
/// hold dead locks.
void check_drivers_usable();

bool is_forked_child();

/// Marks the start of exit, after which drivers may tear themselves down at any time.
void begin_exit();
bool is_exiting();

/// False in a forked child and during exit. Destructors then leave driver objects to the system.
bool drivers_usable();

}  // namespace stoker
