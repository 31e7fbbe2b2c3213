#pragma once

#include <string>
#include <string_view>

#include "sim/json/json.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim {

constexpr std::size_t max_nesting = 64;
constexpr std::size_t max_values = 1'000'000;

/// Reads UTF-8 JSON with comments. Repeated keys are added to `mistakes`; a syntax error or a
/// passed limit throws InputError, with the mistakes so far.
Json parse_json(std::string_view text, const std::shared_ptr<const Origin>& origin,
                Mistakes& mistakes);
/// As above, but any mistake throws.
Json parse_json(std::string_view text, const std::string& name);

/// A string literal, in quotes.
std::string json_string(const std::string& text);
/// On one line.
std::string compact_json(const Json& json);
/// On one line with sorted keys, so that equal values give equal text.
std::string canonical_json(const Json& json);
/// As a person would write it: whatever fits in 100 columns stays on one line. Ends with a newline.
std::string pretty_json(const Json& json);

}  // namespace retrysim
