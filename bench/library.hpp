#pragma once

#include <dlfcn.h>
#include <fmt/core.h>

#include <initializer_list>
#include <stdexcept>
#include <string>

namespace race {

/// A peer that is not installed. The race goes on without it.
struct Missing : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A peer's library, used without its headers: the types of the arguments give the prototype.
class Library {
 public:
  /// Opens the first that loads.
  Library(std::initializer_list<std::string> names) {
    for (const std::string& name : names) {
      if (handle_ == nullptr) handle_ = dlopen(name.c_str(), RTLD_NOW);
    }
    if (handle_ == nullptr) throw Missing(dlerror());
  }

  bool has(const std::string& symbol) const { return dlsym(handle_, symbol.c_str()) != nullptr; }

  template <class Function>
  Function* find(const std::string& symbol) const {
    void* const found = dlsym(handle_, symbol.c_str());
    if (found == nullptr) throw Missing(dlerror());
    return reinterpret_cast<Function*>(found);
  }

  template <class Result, class... Args>
  Result get(const std::string& symbol, Args... args) const {
    return find<Result(Args...)>(symbol)(args...);
  }

  /// Calls a function that returns 0 for success.
  template <class... Args>
  void call(const std::string& symbol, Args... args) const {
    check(symbol.c_str(), get<int>(symbol, args...));
  }

  /// Calls an OpenCL function that returns an object, with its status last.
  template <class... Args>
  void* create(const std::string& symbol, Args... args) const {
    int status = 0;
    void* const object = get<void*>(symbol, args..., &status);
    check(symbol.c_str(), status);
    return object;
  }

  static void check(const char* what, int status) {
    if (status != 0)
      throw std::runtime_error(fmt::format("{} failed with status {}", what, status));
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace race
