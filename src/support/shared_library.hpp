#pragma once

#include <initializer_list>
#include <string>

namespace stoker {

/// A library opened at run time. It is never closed: drivers leave threads and exit handlers
/// behind.
class SharedLibrary {
 public:
  /// Opens the first of `names` that loads. If none does, throws an `unsupported` Error that gives
  /// the loader's reason and then `remedy`.
  SharedLibrary(std::initializer_list<std::string> names, const char* remedy);

  /// Null if the library lacks the symbol.
  void* find(const char* symbol) const;

  template <class Function>
  void load_optional(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(find(symbol));
  }

  template <class Function>
  void load(Function*& function, const char* symbol) const {
    load_optional(function, symbol);
    if (function == nullptr) fail_missing(symbol);
  }

 private:
  [[noreturn]] void fail_missing(const char* symbol) const;

  void* handle_ = nullptr;
  std::string name_;
};

}  // namespace stoker
