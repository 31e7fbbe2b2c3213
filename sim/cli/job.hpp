#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "sim/analysis/experiment.hpp"
#include "sim/cli/command.hpp"
#include "sim/cli/output_file.hpp"
#include "sim/input/loader.hpp"
#include "sim/report/comparison.hpp"

namespace retrysim::cli {

/// One command's input and output.
class Job {
 public:
  Job(const Command& chosen, Arguments parsed, Sources input = {});

  /// Opens an output now, so that a bad path fails before the work. It refuses to replace a file
  /// that has been read, unless `replaces_input`.
  OutputFile& open(const std::string& path, bool replaces_input = false);
  /// Checks a path as `open` does, for a file that may or may not be written.
  void check_output(const std::string& path);
  /// Where the result goes: --output, or standard output.
  OutputFile& output();
  /// Puts every output in place. A command that throws leaves them all as they were.
  void commit();

  [[nodiscard]] const std::string& format() const { return format_; }
  [[nodiscard]] Medium medium() const;
  void print(const Document& document);
  void print(const Json& json);

  const Command& command;
  Arguments arguments;
  Sources sources;
  Loader loader{sources};
  std::vector<std::string> other_inputs;  // read without `sources`
  /// If set, it has the results of the first batch of cases, which need not be run.
  CaseRunner finished_runs;

 private:
  std::string format_;
  std::deque<OutputFile> files_;
  OutputFile* output_ = nullptr;
};

/// A line on standard error.
void note(const std::string& text);

/// Runs `step` for each item, and throws one InputError with the mistakes of all.
void gather_mistakes(const std::vector<std::string>& items,
                     const std::function<void(const std::string&)>& step);

}  // namespace retrysim::cli
