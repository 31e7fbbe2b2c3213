#include "sim/cli/command.hpp"
#include "sim/engine/errors.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim::cli {

namespace {

std::map<int, Command (*)()>& registry() {
  static std::map<int, Command (*)()> by_position;
  return by_position;
}

}  // namespace

Registration::Registration(int position, Command (*describe)()) noexcept {
  registry()[position] = describe;
}

const std::vector<Command>& commands() {
  static const std::vector<Command> all = [] {
    std::vector<Command> described;
    for (const auto& [position, describe] : registry()) described.push_back(describe());
    return described;
  }();
  return all;
}

const Command& command_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Command& command : commands()) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  throw InputError("retrysim: there is no command " + in_quotes(name) +
                   suggest(name, names, "; `retrysim --help` lists them"));
}

std::vector<Flag> flags_of(const Command& command) {
  std::vector<Flag> flags = command.flags;
  if (command.formats.size() > 1) {
    std::string names;
    for (const std::string& format : command.formats) names += (names.empty() ? "" : ", ") + format;
    flags.push_back(
        {"format", "FORMAT",
         "One of " + names + ". By default the first, or what the ending of --output says."});
  }
  if (!command.formats.empty()) {
    flags.push_back({"output", "FILE",
                     "Write the result to FILE, which is replaced only when it is complete.", 'o'});
  }
  flags.push_back({"help", "", "Show this help.", 'h'});
  return flags;
}

}  // namespace retrysim::cli
