#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <charconv>
#include <cstdlib>

#include "sim/cli/command.hpp"
#include "sim/engine/errors.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim::cli {
namespace {

namespace po = boost::program_options;

[[noreturn]] void refuse(const Command& command, const std::string& message) {
  throw InputError(
      fmt::format("retrysim {0}: {1}\nSee `retrysim {0} --help`.", command.name, message));
}

std::vector<po::option> parse_options(const Command& command, const std::vector<Flag>& flags,
                                      const std::vector<std::string>& words) {
  po::options_description description;
  std::vector<std::string> names;
  for (const Flag& flag : flags) {
    const std::string name = flag.letter != 0 ? flag.name + "," + flag.letter : flag.name;
    flag.value.empty() ? description.add_options()(name.c_str(), "")
                       : description.add_options()(name.c_str(), po::value<std::string>(), "");
    names.push_back("--" + flag.name);
  }
  try {
    // An abbreviation that works today could break when a flag is added.
    return po::command_line_parser(words)
        .options(description)
        .style(po::command_line_style::default_style ^ po::command_line_style::allow_guessing)
        .run()
        .options;
  } catch (const po::unknown_option& error) {
    const std::string name = error.get_option_name().substr(0, error.get_option_name().find('='));
    refuse(command, "there is no flag " + in_quotes(name) + suggest(name, names, ""));
  } catch (const po::error& error) {
    refuse(command, error.what());
  }
}

void check_operands(const Command& command, const std::vector<std::string>& operands) {
  const std::string& form = command.operands;
  if (operands.empty() && !form.empty() && !form.starts_with('[')) {
    refuse(command, fmt::format("{} is missing, as in: {}", form.substr(0, form.find('.')),
                                command.examples[0]));
  }
  const std::size_t most = form.empty()                            ? 0
                           : form.find("...") != std::string::npos ? operands.size()
                                                                   : 1;
  if (operands.size() > most) {
    refuse(command, fmt::format("{} is one word too many", in_quotes(operands[most])));
  }
}

}  // namespace

Arguments parse_arguments(const Command& command, const std::vector<std::string>& words) {
  Arguments arguments{.words = words};
  const auto dashes =
      command.takes_program ? std::find(words.begin(), words.end(), "--") : words.end();
  if (dashes != words.end()) arguments.after_dashes = {dashes + 1, words.end()};
  const std::vector<Flag> flags = flags_of(command);
  std::size_t next_word = 1;
  for (const po::option& option : parse_options(command, flags, {words.begin() + 1, dashes})) {
    const std::size_t first = std::exchange(next_word, next_word + option.original_tokens.size());
    const auto flag = std::find_if(flags.begin(), flags.end(), [&](const Flag& known) {
      return known.name == option.string_key;
    });
    if (flag == flags.end()) {
      arguments.operands.push_back(option.value.at(0));
      continue;
    }
    if (arguments.has(flag->name) && !flag->repeats) {
      refuse(command, "--" + flag->name + " is given twice");
    }
    if (!flag->value.empty() && option.value.at(0).empty()) {
      refuse(command, fmt::format("--{} needs a {}, but it is empty", flag->name, flag->value));
    }
    arguments.flags[flag->name].push_back(option.value.empty() ? "" : option.value[0]);
    arguments.places.push_back({flag->name, first, next_word - first});
  }
  if (!arguments.has("help")) check_operands(command, arguments.operands);
  return arguments;
}

std::vector<std::string> Arguments::all(const std::string& flag) const {
  return has(flag) ? flags.at(flag) : std::vector<std::string>{};
}

std::optional<std::string> Arguments::text(const std::string& flag) const {
  return has(flag) ? std::optional(flags.at(flag).back()) : std::nullopt;
}

std::optional<std::uint64_t> Arguments::integer(const std::string& flag, std::uint64_t min,
                                                std::uint64_t max) const {
  const auto typed = text(flag);
  if (!typed) return std::nullopt;
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(typed->data(), typed->data() + typed->size(), value);
  if (error == std::errc() && stop == typed->data() + typed->size() && value >= min &&
      value <= max) {
    return value;
  }
  throw InputError(fmt::format("retrysim: --{} must be a whole number from {} to {}, not {}", flag,
                               min, max, in_quotes(*typed)));
}

std::optional<double> Arguments::number(const std::string& flag, double min, double max) const {
  const auto typed = text(flag);
  if (!typed) return std::nullopt;
  char* stop = nullptr;
  double value = std::strtod(typed->c_str(), &stop);
  const std::string_view rest = stop;
  if (rest == "%") value /= 100;
  if (stop != typed->c_str() && (rest.empty() || rest == "%") && value >= min && value <= max) {
    return value;
  }
  throw InputError(
      fmt::format("retrysim: --{} must be a number from {} to {}, or a percentage, not {}", flag,
                  min, max, in_quotes(*typed)));
}

std::vector<std::string> Arguments::words_without(const std::vector<std::string>& unwanted) const {
  std::vector<std::string> kept = words;
  std::size_t removed = 0;
  for (const Place& place : places) {
    if (std::count(unwanted.begin(), unwanted.end(), place.flag) == 0) continue;
    const auto first = kept.begin() + static_cast<std::ptrdiff_t>(place.first - removed);
    kept.erase(first, first + static_cast<std::ptrdiff_t>(place.count));
    removed += place.count;
  }
  return kept;
}

}  // namespace retrysim::cli
