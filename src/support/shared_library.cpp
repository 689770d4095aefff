#include "support/shared_library.hpp"

#include <dlfcn.h>

#include "support/error.hpp"

namespace stoker {

SharedLibrary::SharedLibrary(std::initializer_list<std::string> names, const char* remedy) {
  std::string reason;
  for (const std::string& name : names) {
    handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) {
      name_ = name;
      return;
    }
    if (reason.empty()) reason = dlerror();
  }
  fail(ErrorCode::unsupported, "{}; {}", reason, remedy);
}

void* SharedLibrary::find(const char* symbol) const { return dlsym(handle_, symbol); }

void SharedLibrary::fail_missing(const char* symbol) const {
  fail(ErrorCode::unsupported, "{} lacks {}; install a newer version", name_, symbol);
}

}  // namespace stoker
