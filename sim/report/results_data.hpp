// Results for programs: JSON and CSV.
#pragma once

#include <string>
#include <vector>

#include "sim/analysis/summary.hpp"
#include "sim/json/json.hpp"

namespace retrysim {

constexpr std::uint32_t results_format = 1;

/// One entry of "results". `reference` may be null.
Json result_json(const Summary& summary, const Summary* reference, bool with_series = true);
/// The whole document, with one entry for each summary.
Json results_json(const std::vector<Summary>& summaries);

/// Columns of text or numbers that come before the usual ones.
struct CsvColumn {
  std::string title;
  std::vector<std::string> values;  // one for each summary
};

/// One row for each summary.
std::string results_csv(const std::vector<const Summary*>& summaries,
                        const std::vector<CsvColumn>& extra = {});

std::string results_csv(const std::vector<Summary>& summaries,
                        const std::vector<CsvColumn>& extra = {});

}  // namespace retrysim
