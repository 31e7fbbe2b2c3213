#include "sim/report/otlp.hpp"

#include <fmt/core.h>

#include "sim/json/json_text.hpp"

namespace retrysim::otlp {
namespace {

/// Readers hold a whole line in memory. This leaves room for one more item below 1 MiB.
constexpr std::uint64_t full_line_bytes = 900'000;
constexpr std::string_view resource_end = "]}]}";

}  // namespace

TextStream& operator<<(TextStream& out, Word attribute) {
  return out << R"(,{"key":")" << attribute.key << R"(","value":{"stringValue":")"
             << attribute.value << R"("}})";
}

TextStream& operator<<(TextStream& out, Integer attribute) {
  return out << R"(,{"key":")" << attribute.key << R"(","value":{"intValue":")" << attribute.value
             << R"("}})";
}

std::string text_attribute(std::string_view key, const std::string& value) {
  return fmt::format(R"({{"key":"{}","value":{{"stringValue":{}}}}})", key, json_string(value));
}

Requests::Requests(Sink sink, Signal signal) : out_(std::move(sink)) {
  const bool traces = signal == Signal::traces;
  line_start_ = fmt::format(R"({{"{}":[)", traces ? "resourceSpans" : "resourceMetrics");
  scope_start_ = fmt::format(R"("{}":[{{"scope":{{"name":"retrysim","version":"{}"}},"{}":[)",
                             traces ? "scopeSpans" : "scopeMetrics", RETRYSIM_VERSION,
                             traces ? "spans" : "metrics");
}

void Requests::begin_case(const Case& subject) {
  const Scenario& scenario = *subject.scenario;
  // The seed is text, since it may not fit OTLP's signed integers.
  std::string attributes = text_attribute("service.name", scenario.name) + "," +
                           text_attribute("retrysim.policy", subject.policy->name) + "," +
                           text_attribute("retrysim.seed", std::to_string(subject.seed));
  if (scenario.priced) {
    attributes += "," + text_attribute("retrysim.rate_card.revision", scenario.rate_card_revision);
  }
  resource_ = R"({"resource":{"attributes":[)" + attributes + "]}," + scope_start_;
  resource_is_new_ = true;
}

TextStream& Requests::next_item() {
  if (line_is_open_ && out_.size() - line_began_ >= full_line_bytes) end_line();
  if (!line_is_open_) {
    line_began_ = out_.size();
    out_ << line_start_ << resource_;
  } else if (resource_is_new_) {
    out_ << resource_end << "," << resource_;
  } else {
    out_ << ",";
  }
  line_is_open_ = true;
  resource_is_new_ = false;
  return out_;
}

void Requests::end_line() {
  out_ << resource_end << "]}\n";
  line_is_open_ = false;
}

void Requests::finish() {
  if (line_is_open_) end_line();
  if (out_.size() == 0) out_ << line_start_ << "]}\n";
  out_.flush();
}

}  // namespace retrysim::otlp
