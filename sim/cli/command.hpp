#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace retrysim::cli {

enum ExitCode : std::uint8_t { fine = 0, check_failed = 1, bad_input = 2, could_not_finish = 3 };

struct Flag {
  std::string name;
  std::string value;  // what to call its value in help; empty for a switch
  std::string help;
  char letter = 0;
  bool repeats = false;
};

/// A parsed command line. Getters throw InputError on a value that they cannot take.
struct Arguments {
  std::vector<std::string> words;  // as typed, from the command's name on
  std::vector<std::string> operands;
  std::vector<std::string> after_dashes;  // for a command that takes a program to run
  std::map<std::string, std::vector<std::string>> flags;
  /// Where each flag stands in `words`: its name, its first word and how many it has.
  struct Place {
    std::string flag;
    std::size_t first;
    std::size_t count;
  };
  std::vector<Place> places;

  [[nodiscard]] bool has(const std::string& flag) const { return flags.contains(flag); }
  [[nodiscard]] std::vector<std::string> all(const std::string& flag) const;
  [[nodiscard]] std::optional<std::string> text(const std::string& flag) const;
  [[nodiscard]] std::optional<std::uint64_t> integer(const std::string& flag, std::uint64_t min,
                                                     std::uint64_t max) const;
  [[nodiscard]] std::optional<double> number(const std::string& flag, double min, double max) const;
  /// `words`, less these flags and their values.
  [[nodiscard]] std::vector<std::string> words_without(
      const std::vector<std::string>& unwanted) const;
};

class Job;

/// The one description from which parsing, help, the man page and completions are made.
struct Command {
  std::string name;
  std::string operands;  // such as "SCENARIO..." or "[FOLDER]"
  std::string summary;
  std::string details;
  std::vector<std::string> examples;
  std::vector<Flag> flags;
  std::vector<std::string> formats;  // the first is the default; none if it has no --format
  ExitCode (*run)(Job& job);
  bool takes_program = false;  // after "--"
};

const std::vector<Command>& commands();
/// Throws InputError.
const Command& command_named(const std::string& name);
/// `words` begin with the command's name. Throws InputError.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);
/// The command's own, and --format, --output and --help where it has them.
std::vector<Flag> flags_of(const Command& command);

/// Each command's file defines one of these. `position` orders the help.
struct Registration {
  Registration(int position, Command (*describe)()) noexcept;
};

}  // namespace retrysim::cli
