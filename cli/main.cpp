#include <cstdio>
#include <cstdlib>

#include "command_line.hpp"
#include "shared.hpp"

int main(int argc, char** argv) {
  namespace cli = stoker::cli;
  try {
    const cli::Request request =
        cli::parse_command_line(std::vector<std::string_view>(argv + 1, argv + argc));
    if (request.work) request.work();
    fmt::print(request.status == 0 ? stdout : stderr, "{}", request.reply);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      cli::refuse("cannot write to standard output");
    return request.status;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "stoker: %s\n", error.what()));
    return EXIT_FAILURE;
  }
}
