#include "sim/report/otlp_metrics.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/report/attempt_facts.hpp"

namespace retrysim {
namespace {

constexpr std::string_view cumulative = R"("aggregationTemporality":2,"dataPoints":[)";

/// "2xx", or for an attempt with no response, its error type.
std::string status_class(const TraceEvent& attempt) {
  if (attempt.result.ending != Ending::response) return error_type(attempt);
  return std::to_string(attempt.result.status / 100) + "xx";
}

}  // namespace

void OtlpMetricsWriter::begin_run(const Case& subject, std::uint32_t /*run*/) {
  if (subject_ == &subject) return;
  write_case();
  subject_ = &subject;
}

void OtlpMetricsWriter::observe(const TraceEvent& event) {
  end_ = std::max(end_, event.at);
  if (event.kind != TraceEvent::Kind::attempt_ended) return;
  Totals& totals =
      series_[{event.call->to, tool_name(*subject_->scenario, *event.call), status_class(event)}];
  ++totals.requests;
  totals.errors += is_error(event) ? 1U : 0U;
  totals.retries += event.attempt > 1 ? 1U : 0U;
  const Nanos latency = event.cut == Cut::never_ends ? never : event.at - event.start;
  totals.endless = totals.endless || latency == never;
  totals.latency += latency;
  const auto exceeded = [&](Nanos bound_ms) { return latency > bound_ms * millisecond; };
  ++totals.buckets[static_cast<std::size_t>(std::ranges::count_if(bounds_ms, exceeded))];
}

void OtlpMetricsWriter::finish() {
  write_case();
  requests_.finish();
}

void OtlpMetricsWriter::write_case() {
  if (!series_.empty()) {
    requests_.begin_case(*subject_);
    write_counter("requests", "Attempts that were sent.", &Totals::requests);
    write_counter("errors", "Attempts that failed.", &Totals::errors);
    write_counter("retries", "Attempts after the first of their call.", &Totals::retries);
    write_histogram();
  }
  series_.clear();
  end_ = 0;
}

void OtlpMetricsWriter::begin_point(TextStream& out, const Labels& labels) const {
  const auto& [dependency, operation, status] = labels;
  out << (labels == series_.begin()->first ? "" : ",") << R"({"attributes":[)"
      << otlp::text_attribute("dependency", subject_->scenario->dependencies[dependency].name)
      << "," << otlp::text_attribute("operation", operation) << otlp::Word{"status_class", status}
      << R"(],"startTimeUnixNano":")" << otlp::unix_nanos(0) << R"(","timeUnixNano":")"
      << otlp::unix_nanos(end_) << "\"";
}

void OtlpMetricsWriter::write_counter(std::string_view name, std::string_view description,
                                      std::uint64_t Totals::* count) {
  TextStream& out = requests_.next_item();
  out << R"({"name":"retrysim.)" << name << R"(","description":")" << description
      << R"(","unit":"{request}","sum":{"isMonotonic":true,)" << cumulative;
  for (const auto& [labels, totals] : series_) {
    begin_point(out, labels);
    out << R"(,"asInt":")" << totals.*count << R"("})";
  }
  out << "]}}";
}

void OtlpMetricsWriter::write_histogram() {
  TextStream& out = requests_.next_item();
  out << R"({"name":"retrysim.request.duration","description":"How long the client waited for )"
      << R"(each attempt.","unit":"s","histogram":{)" << cumulative;
  for (const auto& [labels, totals] : series_) {
    begin_point(out, labels);
    out << R"(,"count":")" << totals.requests << "\"";
    // Any finite sum would make an attempt that never ends look fast.
    if (!totals.endless) {
      out << fmt::format(R"(,"sum":{})", static_cast<double>(totals.latency) / second);
    }
    for (std::size_t i = 0; i < totals.buckets.size(); ++i) {
      out << (i == 0 ? R"(,"bucketCounts":[")" : R"(",")") << totals.buckets[i];
    }
    for (std::size_t i = 0; i < bounds_ms.size(); ++i) {
      out << (i == 0 ? R"("],"explicitBounds":[)" : ",") << TextStream::Decimal{bounds_ms[i], 3};
    }
    out << "]}";
  }
  out << "]}}";
}

}  // namespace retrysim
