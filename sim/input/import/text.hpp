// Small readers of text that the importers share.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace retrysim::importing {

std::string_view trimmed(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);
std::string lower_case(std::string_view text);
/// In lower case and without "-" and "_", since one setting is spelled in several ways.
std::string folded(std::string_view name);
/// The parts between separators, trimmed, less empty ones.
std::vector<std::string> split(std::string_view text, char separator);
/// Nothing unless all of `text` is one finite number.
std::optional<double> parse_number(std::string_view text);

}  // namespace retrysim::importing
