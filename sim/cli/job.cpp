#include "sim/cli/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "sim/engine/errors.hpp"
#include "sim/json/json_text.hpp"
#include "sim/report/escape.hpp"

namespace retrysim::cli {
namespace {

namespace fs = std::filesystem;

std::string chosen_format(const Command& command, const Arguments& arguments) {
  if (command.formats.empty()) return "";
  const auto offers = [&](const std::string& format) {
    return std::count(command.formats.begin(), command.formats.end(), format) != 0;
  };
  if (const auto format = arguments.text("format")) {
    if (offers(*format)) return *format;
    throw InputError(fmt::format("retrysim {}: there is no format {}{}", command.name,
                                 in_quotes(*format), suggest(*format, command.formats)));
  }
  const std::string ending = fs::path(arguments.text("output").value_or("")).extension().string();
  const std::string implied = ending == ".md" ? "markdown" : ending.substr(ending.empty() ? 0 : 1);
  return offers(implied) ? implied : command.formats[0];
}

bool is_same_file(const std::string& a, const std::string& b) {
  if (a == "-" || b == "-") return false;
  std::error_code ignored;
  const auto full = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  };
  return !fs::is_other(a, ignored) && full(a) == full(b);
}

bool allows_colour() {
  const char* no_colour = std::getenv("NO_COLOR");  // NOLINT(concurrency-mt-unsafe)
  const char* terminal = std::getenv("TERM");       // NOLINT(concurrency-mt-unsafe)
  return (no_colour == nullptr || *no_colour == 0) &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace

Job::Job(const Command& chosen, Arguments parsed, Sources input)
    : command(chosen),
      arguments(std::move(parsed)),
      sources(std::move(input)),
      format_(chosen_format(command, arguments)) {}

OutputFile& Job::open(const std::string& path, bool replaces_input) {
  std::vector<std::string> inputs = other_inputs;
  for (const auto& [input, text] : sources.contents().files) inputs.push_back(input);
  for (const std::string& input : inputs) {
    if (!replaces_input && is_same_file(input, path)) {
      throw InputError(fmt::format(
          "retrysim: {} is an input of this command; write to another file", in_quotes(path)));
    }
  }
  for (const OutputFile& other : files_) {
    if (is_same_file(other.path(), path) || (path == "-" && other.path() == "-")) {
      throw InputError(
          fmt::format("retrysim: two outputs would go to {}; give each its own", in_quotes(path)));
    }
  }
  return files_.emplace_back(path);
}

void Job::check_output(const std::string& path) {
  open(path);
  files_.pop_back();
}

OutputFile& Job::output() {
  if (output_ != nullptr) return *output_;
  // A log or the like on standard output has it to itself.
  const bool taken = std::any_of(files_.begin(), files_.end(),
                                 [](const OutputFile& file) { return file.path() == "-"; });
  output_ = &open(arguments.text("output").value_or(taken ? "/dev/null" : "-"));
  return *output_;
}

void Job::commit() {
  for (OutputFile& file : files_) file.commit();
}

Medium Job::medium() const {
  return format_ == "html"       ? Medium::html
         : format_ == "markdown" ? Medium::markdown
                                 : Medium::terminal;
}

void Job::print(const Document& document) {
  if (medium() == Medium::html) {
    // Flags that cannot change the page are left out, so that it has the same bytes without them.
    std::vector<std::string> words = arguments.words_without(
        {"format", "output", "jobs", "junit", "log", "otlp", "otlp-metrics"});
    words.insert(words.end(), {"--format", "html"});
    Document page = document;
    append(page, {Heading{"Made by", 2}, listing_of(shell_command(words)),
                  Paragraph{"retrysim " RETRYSIM_VERSION, Tone::quiet}});
    output().write(html_text(page, "retrysim " + command.name + " " + arguments.operands[0]));
    return;
  }
  output().write(medium() == Medium::markdown
                     ? markdown_text(document)
                     : terminal_text(document, output().is_terminal() && allows_colour()));
}

void Job::print(const Json& json) { output().write(pretty_json(json)); }

void note(const std::string& text) {
  (void)std::fputs(terminal_text({listing_of(text)}, false).c_str(), stderr);
}

void gather_mistakes(const std::vector<std::string>& items,
                     const std::function<void(const std::string&)>& step) {
  std::string report;
  for (const std::string& item : items) {
    try {
      step(item);
    } catch (const InputError& error) {
      if (report.find(error.what()) == std::string::npos) {
        report += (report.empty() ? "" : "\n") + std::string(error.what());
      }
    }
  }
  if (!report.empty()) throw InputError(report);
}

}  // namespace retrysim::cli
