#pragma once

#include <optional>
#include <vector>

#include "sim/analysis/summary.hpp"
#include "sim/report/document.hpp"

namespace retrysim {

Cell estimate_cell(const Summary& summary, std::size_t metric);

struct ComparisonTables {
  Table results;
  std::optional<Table> differences;  // from the first policy, if results are random
};

/// The five main columns, and as many of those that matter here as fit in `max_width`.
ComparisonTables comparison_tables(const std::vector<const Summary*>& results,
                                   std::size_t max_width);

/// By workflow, turn, tool and dependency, where the scenario has them to tell apart.
std::vector<Table> breakdown_tables(const std::vector<const Summary*>& results);

}  // namespace retrysim
