#pragma once

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <string>

namespace stoker::cli {

/// One line on standard error, if that is a terminal.
class ProgressBar {
 public:
  ~ProgressBar() { clear(); }

  void show(double fraction, const std::string& label) const {
    if (!shown_) return;
    constexpr int cells = 24;
    const auto filled = static_cast<std::size_t>(fraction * cells);
    const std::string line =
        fmt::format("[{:<{}}] {:3.0f}% {}", std::string(filled, '#'), cells, 100 * fraction, label);
    // A line that wraps cannot be drawn over.
    winsize size{};
    const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1;
    fmt::print(stderr, "\r{}\x1b[K", line.substr(0, known ? size.ws_col - 1 : 79));
  }

  void clear() const {
    if (shown_) static_cast<void>(std::fputs("\r\x1b[K", stderr));
  }

 private:
  bool shown_ = isatty(STDERR_FILENO) != 0;
};

}  // namespace stoker::cli
