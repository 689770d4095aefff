#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace stoker::cli {

/// What a command line asks for: work, or else a reply such as the help or an error of usage.
struct Request {
  std::function<void()> work{};
  std::string reply{};
  int status = 0;
};

/// `words` follow the program's name. Parsing prints nothing and opens no file or device.
Request parse_command_line(std::span<const std::string_view> words);

}  // namespace stoker::cli
