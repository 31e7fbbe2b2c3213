#pragma once

#include <string>

#include "sim/cli/command.hpp"

namespace retrysim::cli {

std::string general_help();
std::string command_help(const Command& command);
std::string usage_of(const Command& command);

std::string man_page();
std::string bash_completion();
std::string zsh_completion();

}  // namespace retrysim::cli
