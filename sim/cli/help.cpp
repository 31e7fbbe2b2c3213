#include "sim/cli/help.hpp"

#include <fmt/core.h>

#include <sstream>

#include "sim/cli/job.hpp"

namespace retrysim::cli {
namespace {

/// `label`, and beside it `text`, wrapped in a column of its own.
std::string entry(const std::string& label, const std::string& text, std::size_t indent) {
  std::string lines;
  std::string line = fmt::format("  {:<{}}", label, indent - 3);
  if (line.size() >= indent) lines = std::exchange(line, std::string(indent - 1, ' ')) + "\n";
  std::istringstream words(text);
  for (std::string word; words >> word; line += " " + word) {
    if (line.size() + 1 + word.size() > terminal_columns) {
      lines += std::exchange(line, std::string(indent - 1, ' ')) + "\n";
    }
  }
  return lines + line + "\n";
}

ExitCode help(Job& job) {
  const std::vector<std::string>& operands = job.arguments.operands;
  if (job.format() == "man") {
    job.output().write(man_page());
  } else if (job.format() != "text") {
    job.output().write(job.format() == "bash" ? bash_completion() : zsh_completion());
  } else {
    job.output().write(operands.empty() ? general_help()
                                        : command_help(command_named(operands[0])));
  }
  return fine;
}

Command describe() {
  return {.name = "help",
          .operands = "[COMMAND]",
          .summary = "Print help, the man page or shell completions.",
          .details = "",
          .examples = {"retrysim help compare", "retrysim help --format bash -o retrysim.bash"},
          .flags = {},
          .formats = {"text", "man", "bash", "zsh"},
          .run = help};
}

const Registration registration(140, describe);

}  // namespace

std::string usage_of(const Command& command) {
  return fmt::format("retrysim {} {}{}[FLAGS]{}", command.name, command.operands,
                     command.operands.empty() ? "" : " ",
                     command.takes_program ? " [-- COMMAND...]" : "");
}

std::string general_help() {
  std::string text =
      "retrysim plays faults against retry policies on a virtual clock.\n\nUsage: retrysim COMMAND "
      "[ARGUMENTS]\n\nCommands:\n";
  for (const Command& command : commands()) text += entry(command.name, command.summary, 12);
  return text +
         "\nExample:\n  retrysim compare dropped-charge\n\nEach command has --help. retrysim "
         "--version prints the version.\n"
         "Exit codes: 0 fine, 1 a check failed, 2 bad input or usage, 3 the job could not "
         "finish.\n";
}

std::string command_help(const Command& command) {
  std::string text = "Usage: " + usage_of(command) + "\n\n" +
                     terminal_text({Paragraph{command.summary + " " + command.details}}, false) +
                     "\nFlags:\n";
  for (const Flag& flag : flags_of(command)) {
    text += entry(
        fmt::format("{}--{} {}", flag.letter != 0 ? fmt::format("-{}, ", flag.letter) : "    ",
                    flag.name, flag.value),
        flag.help, 30);
  }
  text += command.examples.size() == 1 ? "\nExample:\n" : "\nExamples:\n";
  for (const std::string& example : command.examples) text += "  " + example + "\n";
  return text;
}

}  // namespace retrysim::cli
