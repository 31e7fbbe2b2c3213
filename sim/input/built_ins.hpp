#pragma once

#include <span>
#include <string_view>

namespace retrysim {

struct BuiltIn {
  std::string_view name;
  std::string_view text;
};

/// The files of policies/ and scenarios/, by name. The build generates these two.
std::span<const BuiltIn> built_in_policies();
std::span<const BuiltIn> built_in_scenarios();

}  // namespace retrysim
