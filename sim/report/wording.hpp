// How numbers, failures and commands are put into words, the same in every report.
#pragma once

#include <string>
#include <vector>

#include "sim/analysis/summary.hpp"

namespace retrysim {

/// About four digits. Nothing above 0 is shown as 0.
std::string number_text(double value);
/// Nothing below 1 is shown as 100%.
std::string percent_text(double fraction);
std::string value_text(double value, Unit unit);
/// Also "never", and "-" where there is no value.
std::string estimate_text(const Estimate& estimate, Unit unit);
/// "1 call", "2 calls".
std::string counted(double count, const std::string& noun);
/// "a, b and c".
std::string joined(const std::vector<std::string>& items);

/// "503", "429 rate_limited", "timeout".
std::string result_text(const Result& result);
/// Completes "it stopped because ...".
std::string stop_text(Stop stop);
/// Completes "it wrote twice because ...".
std::string duplicate_text(DuplicateCause cause);

std::string replay_command(const Case& subject, std::uint32_t run);
/// Such as "200 clients at once. Seed 1, 100 runs: ...".
std::string sampling_text(const Summary& summary, bool random);

}  // namespace retrysim
