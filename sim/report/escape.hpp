// Keeps users' text from being taken as anything but text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace retrysim {

/// Valid UTF-8 on one line. Control characters, and those that reorder text, become "\u001b" and
/// the like.
std::string printable(std::string_view text);

/// The terminal columns that printable text takes.
std::size_t display_width(std::string_view text);
/// Cut to `width` columns, with an ellipsis.
std::string shortened(std::string_view text, std::size_t width);

/// For HTML, SVG and XML, in content or in an attribute.
std::string escape_markup(std::string_view text);
std::string escape_markdown(std::string_view text);
/// Also keeps a spreadsheet from running it as a formula.
std::string escape_csv(std::string_view text);

/// `retrysim` and these words, quoted for a POSIX shell.
std::string shell_command(const std::vector<std::string>& words);

}  // namespace retrysim
