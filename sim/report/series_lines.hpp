#pragma once

#include <vector>

#include "sim/analysis/summary.hpp"
#include "sim/report/document.hpp"

namespace retrysim {

/// The mean of the runs in each bucket: a rate per second for counts, and a level for the rest.
std::vector<double> series_values(const Series& series, Series::Line line, std::uint32_t runs);

/// The results' series at one width and length, so that they can share axes.
std::vector<Series> aligned_series(const std::vector<const Summary*>& results,
                                   std::size_t max_buckets);

/// Small charts in block characters. Each kind of line has one scale for all policies.
Listing sparklines(const std::vector<const Summary*>& results);

}  // namespace retrysim
