// The formats in which attempts are recorded. Each reader sees the paths that are its own.
#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <unordered_map>

#include "sim/input/import/attempt.hpp"
#include "sim/input/import/json_stream.hpp"
#include "sim/input/import/recent.hpp"

namespace retrysim::importing {

using AttemptSink = std::function<void(const Attempt&)>;

std::unique_ptr<JsonVisitor> attempt_log_reader(AttemptSink sink, Remarks& remarks);
/// Paths are relative to an item of "resourceSpans".
std::unique_ptr<JsonVisitor> otlp_reader(AttemptSink sink, Remarks& remarks);
/// Paths are relative to an item of "log.entries".
std::unique_ptr<JsonVisitor> har_reader(AttemptSink sink, Remarks& remarks);

/// Tells retries from new calls where a file does not.
class RetryGuesser {
 public:
  /// `request` is equal for requests that could be attempts of one call.
  void mark(Attempt& attempt, const std::string& request, Remarks& remarks);

 private:
  RecentKeys failed_;
};

/// The values of one record that a reader asked for. All others are dropped as they pass, which
/// bounds memory and keeps bodies and headers out of the result.
class Fields {
 public:
  Fields(std::initializer_list<std::string_view> names);

  void offer(std::string_view name, Json& value);
  /// Call it before reading, so that mistakes have a place.
  void locate(const Location& where);
  void clear();

  /// Even as null.
  [[nodiscard]] bool has(std::string_view name) const { return slot(name).given; }
  [[nodiscard]] const Json& operator[](std::string_view name) const { return slot(name).value; }
  /// The first that is not null, or else null.
  [[nodiscard]] const Json& first_of(std::initializer_list<std::string_view> names) const;

 private:
  struct Slot {
    Json value;
    bool given = false;
  };

  [[nodiscard]] const Slot& slot(std::string_view name) const { return slots_.at(name); }

  std::unordered_map<std::string_view, Slot> slots_;
  std::vector<Slot*> given_;
};

}  // namespace retrysim::importing
