#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace retrysim {

/// The user's command. It is run with no shell, and does not outlive this.
class ChildProcess {
 public:
  /// Throws InputError if it cannot be started.
  ChildProcess(std::vector<std::string> words, const std::string& url, bool output_to_stderr);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// None while it runs. As in a shell, death by a signal is 128 plus the signal's number.
  std::optional<int> exit_code();

 private:
  pid_t id_ = 0;
  std::optional<int> exit_code_;
};

}  // namespace retrysim
