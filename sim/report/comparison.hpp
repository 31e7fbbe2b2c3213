#pragma once

#include <vector>

#include "sim/analysis/summary.hpp"
#include "sim/report/document.hpp"

namespace retrysim {

enum class Medium : std::uint8_t { terminal, markdown, html };

/// For `compare`: each scenario's table, charts and findings.
Document comparison_document(const std::vector<Summary>& summaries, Medium medium);

/// For `run`: the same, after each policy's timeline.
Document run_document(const std::vector<Summary>& summaries, Medium medium);

/// The JSON of each scenario and policy, folded.
Document inputs_document(const std::vector<Case>& cases);

}  // namespace retrysim
