// The parts of OTLP/JSON that traces and metrics share.
#pragma once

#include <string>
#include <string_view>

#include "sim/analysis/study.hpp"
#include "sim/report/text_stream.hpp"

namespace retrysim::otlp {

/// Every run begins at 2025-01-01T00:00:00Z, so that the same seed gives the same bytes.
constexpr std::uint64_t unix_nanos(Nanos time) {
  return static_cast<std::uint64_t>(1'735'689'600 * second) + static_cast<std::uint64_t>(time);
}

/// An attribute whose value is one of our own words, and so needs no escaping. Like `Integer`, it
/// is written after a comma.
struct Word {
  std::string_view key;
  std::string_view value;
};
struct Integer {
  std::string_view key;
  std::uint64_t value;
};
TextStream& operator<<(TextStream& out, Word attribute);
TextStream& operator<<(TextStream& out, Integer attribute);

/// An attribute that holds any text, with no comma before it.
std::string text_attribute(std::string_view key, const std::string& value);

/// Writes export requests, one on each line, with a resource for each case.
class Requests {
 public:
  enum class Signal : std::uint8_t { traces, metrics };

  Requests(Sink sink, Signal signal);

  /// The items that follow belong to `subject`.
  void begin_case(const Case& subject);
  /// Where to write one span or metric, as a JSON object.
  TextStream& next_item();
  void finish();

 private:
  void end_line();

  TextStream out_;
  std::string line_start_;
  std::string scope_start_;
  std::string resource_;
  std::uint64_t line_began_ = 0;
  bool line_is_open_ = false;
  bool resource_is_new_ = false;
};

}  // namespace retrysim::otlp
