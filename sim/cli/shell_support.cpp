// The man page and the completions, made from the commands' own descriptions.
#include <fmt/core.h>

#include "sim/cli/help.hpp"
#include "sim/input/built_ins.hpp"

namespace retrysim::cli {
namespace {

std::string roff(const std::string& text) {
  std::string result = "\\&";
  for (const char c : text) {
    result += c == '-'    ? "\\-"
              : c == '\\' ? "\\e"
              : c == '\'' ? "\\(aq"
              : c == '`'  ? "\\(ga"
                          : std::string(1, c);
  }
  return result + "\n";
}

std::string names_of(std::span<const BuiltIn> built_ins) {
  std::string names;
  for (const BuiltIn& built_in : built_ins) names += std::string(built_in.name) + " ";
  return names;
}

/// Shell code, the same for bash and zsh, that sets `offers` from `command`, `previous` and
/// `current`, and `files` if file names fit too.
std::string choose_offers() {
  std::string names;
  std::string cases;
  for (const Command& command : commands()) {
    names += command.name + " ";
    std::string flags;
    std::string formats;
    for (const Flag& flag : flags_of(command)) flags += "--" + flag.name + " ";
    for (const std::string& format : command.formats) formats += format + " ";
    const bool takes_scenarios =
        command.operands.starts_with("SCENARIO") || command.operands.starts_with("PATH");
    const char* operands = takes_scenarios                ? "$scenarios"
                           : command.operands == "POLICY" ? "$policies"
                                                          : "";
    cases += fmt::format("    {}) flags=\"{}\" formats=\"{}\" offers=\"{}\" ;;\n", command.name,
                         flags, formats, operands);
  }
  return fmt::format(R"(  local scenarios="{}" policies="{}"
  local flags="" formats="" offers="" files=yes
  case $command in
{}  esac
  case $previous in
    -p | --policy) offers=$policies ;;
    --format) offers=$formats files="" ;;
  esac
  case $current in -*) offers=$flags files="" ;; esac
  if [ -z "$command" ]; then offers="{}" files=""; fi
)",
                     names_of(built_in_scenarios()), names_of(built_in_policies()), cases, names);
}

}  // namespace

std::string man_page() {
  std::string page = ".TH RETRYSIM 1 \"\" \"retrysim " RETRYSIM_VERSION
                     "\"\n.SH NAME\nretrysim \\- fault\\-injection simulator for retry policies\n"
                     ".SH SYNOPSIS\n.B retrysim\n.I COMMAND\n[\\fIARGUMENTS\\fR]\n.SH COMMANDS\n";
  for (const Command& command : commands()) {
    page += ".SS\n" + roff(usage_of(command)) + roff(command.summary + " " + command.details);
    for (const Flag& flag : flags_of(command)) {
      page +=
          ".TP\n.B " +
          roff(fmt::format("{}--{} {}", flag.letter != 0 ? fmt::format("-{}, ", flag.letter) : "",
                           flag.name, flag.value)) +
          roff(flag.help);
    }
    page += ".PP\n.EX\n";
    for (const std::string& example : command.examples) page += roff(example);
    page += ".EE\n";
  }
  return page +
         ".SH EXIT STATUS\n0 if all is fine, 1 if a check failed, 2 for bad input or usage, 3 if "
         "the job could not finish.\n"
         ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nTurns colour off.\n.TP\n.B GITHUB_ACTIONS\nIf true, "
         "test also prints annotations.\n"
         ".SH SEE ALSO\nThe manual, in share/doc/retrysim.\n";
}

std::string bash_completion() {
  return R"(_retrysim() {
  local command="" current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  if [ "$COMP_CWORD" -gt 1 ]; then command=${COMP_WORDS[1]}; fi
)" + choose_offers() +
         R"(  mapfile -t COMPREPLY < <(compgen -W "$offers" ${files:+-f} -- "$current")
}
complete -o filenames -F _retrysim retrysim
)";
}

std::string zsh_completion() {
  return R"(#compdef retrysim
  local command="" current=${words[CURRENT]} previous=${words[CURRENT - 1]}
  if [ "$CURRENT" -gt 2 ]; then command=${words[2]}; fi
)" + choose_offers() +
         R"(  compadd -- ${=offers}
  if [ -n "$files" ]; then _files; fi
)";
}

}  // namespace retrysim::cli
