#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <functional>

namespace retrysim::cli {

/// Appears on a terminal once work has taken half a second, and leaves no trace.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (shown_) (void)std::fputs("\r\x1b[K", stderr);
  }

  /// Empty if standard error is no terminal.
  std::function<void(double)> callback() {
    if (isatty(STDERR_FILENO) == 0) return {};
    return [this](double done) {
      if (std::chrono::steady_clock::now() - started_ < std::chrono::milliseconds(500)) return;
      shown_ = true;
      (void)std::fputs(
          fmt::format("\r[{:<40}] {:3.0f}%", std::string(static_cast<std::size_t>(done * 40), '#'),
                      done * 100)
              .c_str(),
          stderr);
    };
  }

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  bool shown_ = false;
};

}  // namespace retrysim::cli
