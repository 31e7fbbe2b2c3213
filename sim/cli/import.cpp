#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <memory>

#include "sim/cli/job.hpp"
#include "sim/engine/errors.hpp"
#include "sim/input/import/config.hpp"
#include "sim/input/import/recording.hpp"

namespace retrysim::cli {
namespace {

/// A file or standard input, in blocks. Only the first is large enough to hold any config.
class Blocks {
 public:
  explicit Blocks(const std::string& path)
      : name(path == "-" ? "standard input" : path),
        file_(path == "-" ? stdin : std::fopen(path.c_str(), "rb")) {
    if (!file_) refuse();
  }

  std::string_view next(std::size_t size = std::size_t{1} << 16U) {
    block_.resize(size);
    block_.resize(std::fread(block_.data(), 1, size, file_.get()));
    if (std::ferror(file_.get()) != 0) refuse();
    return block_;
  }

  std::string name;

 private:
  struct Closer {
    void operator()(std::FILE* file) const { (void)std::fclose(file); }
  };

  [[noreturn]] void refuse() const {
    throw InputError(
        fmt::format("{}: cannot be read: {}", name, std::generic_category().message(errno)));
  }

  std::unique_ptr<std::FILE, Closer> file_;
  std::string block_;
};

importing::Imported import_file(const Arguments& arguments, Blocks& input) {
  const std::string selection = arguments.text("select").value_or("");
  const bool fit = arguments.has("fit");
  std::string_view head = input.next(max_file_bytes + 1);
  const bool is_whole = head.size() <= max_file_bytes;
  if (importing::looks_like_recording(head) &&
      !(is_whole && importing::is_config(head, input.name))) {
    if (fit && !selection.empty()) {
      throw InputError("retrysim import: --fit takes all workflows, so it cannot go with --select");
    }
    return importing::import_recording(
        [&] { return head.empty() ? input.next() : std::exchange(head, {}); }, input.name,
        {.fit = fit, .workflow = selection});
  }
  if (!is_whole) {
    throw InputError(
        fmt::format("{}: there are no attempts in its first {} MB, which is also the "
                    "limit for a config",
                    input.name, max_file_bytes >> 20U));
  }
  if (fit && importing::is_config(head, input.name)) {
    throw InputError("retrysim import: --fit is for logs and traces; import a config without it");
  }
  return importing::import_config(head, input.name, selection);
}

ExitCode run_import(Job& job) {
  const std::string& path = job.arguments.operands[0];
  Blocks input(path);
  // The file is streamed and not kept, but the job must know of it so that -o cannot replace it.
  job.sources = Sources({.files = {{path, ""}}});
  job.output();
  const auto [document, remarks] = import_file(job.arguments, input);
  for (const std::string& line : remarks.lines()) note(line);
  job.print(document);
  return fine;
}

Command describe() {
  return {
      .name = "import",
      .operands = "FILE",
      .summary = "Turn a deployed config into a policy, or a log or trace into a scenario.",
      .details =
          "It reads gRPC service configs, Envoy routes, Istio VirtualServices and resilience4j "
          "settings; and OTLP/JSON traces, HAR files and attempt logs in JSON Lines. It tells the "
          "kind from the content, and reports what it filled in, assumed and could not simulate. "
          "A config also works without an import, as -p FILE or -p FILE#NAME.",
      .examples = {"retrysim import virtual-service.yaml --select checkout -o policy.json",
                   "retrysim import trace.json -o incident.json",
                   "retrysim import attempts.jsonl --fit -o incident.json"},
      .flags = {{"select", "NAME",
                 "The policy to take from a config, or the workflow, trace or page to replay."},
                {"fit", "", "Derive the load, latencies and failure rates from all attempts."}},
      .formats = {"json"},
      .run = run_import};
}

const Registration registration(60, describe);

}  // namespace
}  // namespace retrysim::cli
