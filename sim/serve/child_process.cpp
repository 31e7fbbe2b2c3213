#include "sim/serve/child_process.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "sim/engine/errors.hpp"
#include "sim/json/mistakes.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): only glibc declares it

namespace retrysim {

ChildProcess::ChildProcess(std::vector<std::string> words, const std::string& url,
                           bool output_to_stderr) {
  setenv("RETRYSIM_URL", url.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): there is one thread
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (output_to_stderr) posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  // This program ignores these, and a child would inherit that.
  sigset_t ignored;
  sigemptyset(&ignored);
  sigaddset(&ignored, SIGPIPE);
  sigaddset(&ignored, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &ignored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  const int error =
      posix_spawnp(&id_, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw InputError("retrysim serve: cannot run " + in_quotes(words[0]) + ": " +
                     std::generic_category().message(error));
  }
}

ChildProcess::~ChildProcess() {
  using namespace std::chrono_literals;
  if (exit_code()) return;
  kill(id_, SIGTERM);
  for (auto waited = 0ms; waited < 2s; waited += 10ms) {
    std::this_thread::sleep_for(10ms);
    if (exit_code()) return;
  }
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

std::optional<int> ChildProcess::exit_code() {
  int status = 0;
  if (!exit_code_ && waitpid(id_, &status, WNOHANG) == id_) {
    exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return exit_code_;
}

}  // namespace retrysim
