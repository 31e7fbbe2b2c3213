// HTTP archives, as browsers and proxies save them.
#include "sim/input/import/attempt_readers.hpp"
#include "sim/input/import/text.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim::importing {
namespace {

class HarReader final : public JsonVisitor {
 public:
  HarReader(AttemptSink sink, Remarks& remarks) : sink_(std::move(sink)), remarks_(remarks) {}

  void scalar(std::string_view path, Json& value) override {
    (take_prefix(path, "response.headers[]") ? header_ : entry_).offer(path, value);
  }

  void object_ended(std::string_view path, const Location& began) override {
    if (path == "response.headers[]") {
      if (lower_case(header_["name"].text) == "retry-after") {
        retry_after_ = retry_after_seconds(header_["value"].text);
      }
      header_.clear();
    } else if (path.empty()) {
      entry_.locate(began);
      read_entry(began);
      entry_.clear();
      retry_after_.reset();
    }
  }

 private:
  void read_entry(const Location& where) {
    const std::string& url = entry_["request.url"].text;
    const std::string& error =
        entry_.first_of({"response._error", "_error", "response._failureText"}).text;
    if (url.empty() || !entry_.has("time") || !entry_.has("response.status")) {
      throw_mistake(where, R"(this entry needs "time", a request's "url" and a response's "status")"
                           "; add them, or remove it");
    }
    const std::string& cache = entry_["_fromCache"].text;
    if (!lower_case(url).starts_with("http") || host_of(url).empty() || !cache.empty() ||
        error.find("BLOCKED") != std::string::npos) {
      remarks_.assumed(where, "entries that were cached, blocked or not HTTP are no attempts");
      return;
    }
    Attempt attempt{.where = where};
    attempt.workflow = entry_["pageref"].text.empty() ? "all" : entry_["pageref"].text;
    attempt.dependency = host_of(url);
    attempt.write = is_write_method(entry_["request.method"].text);
    attempt.start = parse_time(entry_["startedDateTime"].text);
    if (!attempt.start) {
      throw_mistake(where,
                    R"(this entry needs a "startedDateTime" such as "2026-03-01T09:30:00Z")");
    }
    // -1 stands for a value that is not known.
    Json status = entry_["response.status"];
    if (status.text == "-1") status.text = "0";
    attempt.observed = observe(status, error, where, remarks_);
    const bool is_timed = entry_["time"].text != "-1" || attempt.observed.succeeded();
    attempt.latency = is_timed ? milliseconds_of(entry_["time"]) : 0;
    attempt.retry_after = retry_after_;
    attempt.call = entry_["request.method"].text + " " + url;
    retries_.mark(attempt, attempt.workflow + " " + attempt.call, remarks_);
    sink_(attempt);
  }

  AttemptSink sink_;
  Remarks& remarks_;
  RetryGuesser retries_;
  std::optional<Nanos> retry_after_;
  Fields header_{"name", "value"};
  Fields entry_{"pageref",         "startedDateTime",       "time",
                "request.method",  "request.url",           "response.status",
                "response._error", "response._failureText", "_error",
                "_fromCache"};
};

}  // namespace

std::unique_ptr<JsonVisitor> har_reader(AttemptSink sink, Remarks& remarks) {
  return std::make_unique<HarReader>(std::move(sink), remarks);
}

}  // namespace retrysim::importing
