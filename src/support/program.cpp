#include "support/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <sstream>

#include "support/error.hpp"
#include "support/process.hpp"

namespace stoker {

std::optional<std::filesystem::path> find_program(std::string_view name) {
  std::istringstream folders{std::string(environment("PATH", "/usr/local/bin:/usr/bin"))};
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::filesystem::path file = std::filesystem::path(folder) / name;
    if (file.is_absolute() && access(file.c_str(), X_OK) == 0) return file;
  }
  return std::nullopt;
}

void run_program(const std::filesystem::path& program, std::vector<std::string> arguments,
                 const std::filesystem::path& log) {
  arguments.insert(arguments.begin(), program);
  std::vector<char*> words(arguments.size() + 1, nullptr);
  for (std::size_t index = 0; index < arguments.size(); ++index)
    words[index] = arguments[index].data();

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT,
                                   S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, program.c_str(), &files, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    fail(ErrorCode::system, "cannot run '{}': {}", program.string(),
         std::generic_category().message(error));
  }
  while (waitpid(child, nullptr, 0) == -1 && errno == EINTR) {
  }
}

}  // namespace stoker
