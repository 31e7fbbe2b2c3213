#include "sim/cli/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "sim/engine/errors.hpp"

namespace retrysim::cli {
namespace {

namespace fs = std::filesystem;

/// A signal handler can use little else.
std::array<std::atomic<const char*>, 16> drafts;

void replace_draft(const char* from, const char* to) {
  for (auto& slot : drafts) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

extern "C" void remove_drafts_and_stop(int signal) {
  for (const auto& slot : drafts) {
    if (const char* draft = slot.load()) unlink(draft);
  }
  (void)std::signal(signal, SIG_DFL);
  (void)std::raise(signal);
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  struct stat existing{};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (path_ == "-" || path_ == "/dev/stdout") {
    descriptor_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  } else if (exists && (!S_ISREG(existing.st_mode) || path_.starts_with("/dev/fd/") ||
                        path_ == "/dev/stderr")) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  } else if (!exists || access(path_.c_str(), W_OK) == 0) {
    std::error_code ignored;
    const fs::path target = exists ? fs::canonical(path_, ignored) : fs::path(path_);
    target_ = target.string();
    draft_ = (target.parent_path() / ".retrysim-XXXXXX").string();
    descriptor_ = mkostemp(draft_.data(), O_CLOEXEC);
    if (descriptor_ < 0) fail();
    replace_draft(nullptr, draft_.c_str());
    const mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor_, exists ? existing.st_mode & 0777U : 0666U & ~mask);
  }
  if (descriptor_ < 0) fail();
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (draft_.empty()) return;
  unlink(draft_.c_str());
  replace_draft(draft_.c_str(), nullptr);
}

void OutputFile::write(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor_, text.data(), text.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
  }
}

void OutputFile::commit() {
  if (draft_.empty()) return;
  if (fsync(descriptor_) != 0 || close(std::exchange(descriptor_, -1)) != 0 ||
      std::rename(draft_.c_str(), target_.c_str()) != 0) {
    fail();
  }
  replace_draft(draft_.c_str(), nullptr);
  draft_.clear();
}

bool OutputFile::is_terminal() const { return isatty(descriptor_) != 0; }

void OutputFile::fail() const {
  const std::string cause = std::generic_category().message(errno);
  throw JobError("cannot write " + (path_ == "-" ? "to standard output" : path_) + ": " + cause);
}

void handle_signals() {
  for (const int signal : {SIGPIPE, SIGXFSZ}) (void)std::signal(signal, SIG_IGN);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, remove_drafts_and_stop) == SIG_IGN) {
      (void)std::signal(signal, SIG_IGN);  // as under nohup
    }
  }
}

}  // namespace retrysim::cli
