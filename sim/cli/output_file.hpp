#pragma once

#include <string>
#include <string_view>

namespace retrysim::cli {

/// A file that takes its new content all at once or not at all, or "-" for standard output.
/// Every failure throws JobError.
class OutputFile {
 public:
  /// Fails at once if the place cannot be written, before any long work.
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  /// Until this is called, an existing file is as it was.
  void commit();

  [[nodiscard]] bool is_terminal() const;
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;  // `path_`, past any links
  std::string draft_;   // empty if it is written directly, as pipes and devices are
  int descriptor_ = -1;
};

/// Makes Ctrl-C and the like remove drafts, and turns a closed pipe into a failed write.
void handle_signals();

}  // namespace retrysim::cli
