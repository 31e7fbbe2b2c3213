#pragma once

#include <vector>

#include "sim/analysis/summary.hpp"
#include "sim/report/document.hpp"

namespace retrysim {

/// One line for each policy. A value is the mean of the runs in a bucket: a rate per second for
/// counts, and a level for the rest.
struct SeriesLines {
  SeriesLines(const std::vector<const Summary*>& results, const std::vector<Series>& aligned,
              Series::Line line);

  std::vector<std::vector<double>> rows;
  double top = 0;
};

/// The results' series at one width and length, so that they can share axes.
std::vector<Series> aligned_series(const std::vector<const Summary*>& results,
                                   std::size_t max_buckets);

/// Small charts in block characters. Each kind of line has one scale for all policies.
Listing sparklines(const std::vector<const Summary*>& results);

}  // namespace retrysim
