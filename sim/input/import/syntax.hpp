// The syntaxes, other than JSON, in which configs are written. Every scalar is read as a string.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "sim/json/json.hpp"

namespace retrysim::importing {

constexpr std::size_t max_documents = 10'000;
/// What anchors and aliases may copy in one file, counting each copy.
constexpr std::size_t max_aliased_values = 100'000;
constexpr std::size_t max_aliased_bytes = std::size_t{8} << 20U;

/// One value for each document, with aliases and merge keys expanded. Throws InputError.
std::vector<Json> parse_yaml(std::string_view text, const std::shared_ptr<const Origin>& origin);

/// A Java .properties file: one flat object for each of its "#---" parts. Throws InputError.
std::vector<Json> parse_properties(std::string_view text,
                                   const std::shared_ptr<const Origin>& origin);

}  // namespace retrysim::importing
