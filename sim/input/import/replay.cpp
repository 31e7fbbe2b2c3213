#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "sim/input/import/scenario_makers.hpp"
#include "sim/input/import/settings.hpp"
#include "sim/json/json_text.hpp"

namespace retrysim::importing {
namespace {

constexpr std::size_t max_replayed = 10'000;
/// Attempts that are kept while looking for a workflow with a failure.
constexpr std::size_t max_searched = 20'000;
constexpr std::size_t max_others_named = 5;

struct ReplayedCall {
  const Attempt* first;
  Nanos end;
  std::uint32_t input_tokens = 0;
  std::uint32_t output_tokens = 0;
};

Json step_json(const Attempt& attempt) {
  Json step = outcome_json(attempt.observed, attempt.write);
  if (attempt.observed.unanswered() || attempt.observed.end == Observed::End::refused) return step;
  step.set("latency", duration_json(attempt.latency));
  if (attempt.retry_after && step.has("status")) {
    step.set("retry_after", duration_json(*attempt.retry_after));
  }
  return step;
}

Json call_json(const ReplayedCall& call, Nanos previous_end) {
  const Attempt& first = *call.first;
  Json json = Json::object({{"to", first.dependency}});
  if (!first.tool.empty() && first.tool != first.dependency) json.set("name", first.tool);
  if (first.turn) json.set("turn", Json::from_integer(*first.turn));
  if (first.write) json.set("write", Json::from_bool(true));
  if (first.start > previous_end) {
    json.set("after", duration_json(first.start.value_or(0) - previous_end));
  }
  if (call.input_tokens + call.output_tokens > 0) {
    json.set("tokens", Json::object({{"input", Json::from_integer(call.input_tokens)},
                                     {"output", Json::from_integer(call.output_tokens)}}));
  }
  return json;
}

/// A retry belongs to the latest call with its key, or else to the latest to its dependency.
std::vector<ReplayedCall> group_calls(const std::vector<Attempt>& attempts, Remarks& remarks) {
  std::vector<ReplayedCall> calls;
  std::map<std::pair<std::string, std::optional<std::string>>, std::size_t> latest;
  for (const Attempt& attempt : attempts) {
    auto found = latest.find({attempt.dependency, attempt.call});
    if (found == latest.end()) found = latest.find({attempt.dependency, std::nullopt});
    const bool joins = attempt.is_retry && found != latest.end();
    if (attempt.is_retry && !joins) {
      remarks.assumed(attempt.where, "a retry whose first attempt is missing begins a call");
    }
    const std::size_t index = joins ? found->second : calls.size();
    if (!joins) calls.push_back({&attempt, 0});
    latest[{attempt.dependency, attempt.call}] = latest[{attempt.dependency, std::nullopt}] = index;
    ReplayedCall& call = calls[index];
    call.end = std::max(call.end, saturating_add(attempt.start.value_or(0), attempt.latency));
    call.input_tokens = std::max(call.input_tokens, attempt.input_tokens);
    call.output_tokens = std::max(call.output_tokens, attempt.output_tokens);
  }
  return calls;
}

class ReplayMaker final : public ScenarioMaker {
 public:
  explicit ReplayMaker(const std::string& workflow) {
    if (!workflow.empty()) chosen_ = workflow;
  }

  void add(const Attempt& attempt) override {
    const bool failed = !attempt.observed.succeeded();
    if (!first_seen_) first_seen_ = attempt.workflow;
    has_others_ = has_others_ || attempt.workflow != *first_seen_;
    if (!chosen_ && failed) choose(attempt.workflow);
    if (!chosen_ && attempts_.size() == max_searched) choose(*first_seen_);
    if (!chosen_ || attempt.workflow == *chosen_) {
      attempts_.push_back(attempt);
      if (chosen_) check_size();
    } else if (failed && failed_others_.size() < max_others_named &&
               std::count(failed_others_.begin(), failed_others_.end(), attempt.workflow) == 0) {
      failed_others_.push_back(attempt.workflow);
    }
  }

  Json finish(const Location& file, Remarks& remarks) override {
    const std::string first = first_seen_.value_or("");
    const std::string workflow = chosen_.value_or(first);
    choose(workflow);
    if (attempts_.empty()) {
      throw_mistake(file, fmt::format("there is no workflow {}; the first here is {}",
                                      in_quotes(workflow), in_quotes(first)));
    }
    if (has_others_) {
      // Not part of the description: a page's id may be its URL.
      remarks.filled_in(
          attempts_[0].where,
          fmt::format(
              "this is workflow {}; --select NAME takes another{}, and --fit takes them all",
              in_quotes(workflow),
              failed_others_.empty()
                  ? ""
                  : " (" + quoted_list(failed_others_, "and") + " had failures)"));
    }
    order_attempts(file, remarks);
    return Json::object({{"description", "The recorded outcomes of one workflow."},
                         {"dependencies", dependencies(file, remarks)},
                         {"calls", calls(file, remarks)}});
  }

 private:
  void choose(const std::string& workflow) {
    chosen_ = workflow;
    std::erase_if(attempts_, [&](const Attempt& other) { return other.workflow != workflow; });
    check_size();
  }

  void check_size() const {
    if (attempts_.size() <= max_replayed) return;
    throw_mistake(attempts_[max_replayed].where,
                  fmt::format("a workflow of more than {} attempts cannot be replayed; use --fit",
                              max_replayed));
  }

  /// Leaves the requests that the workflow's own service sent, in the order in which it did.
  void order_attempts(const Location& file, Remarks& remarks) {
    if (std::any_of(attempts_.begin(), attempts_.end(), [](auto& one) { return !one.start; })) {
      for (Attempt& attempt : attempts_) attempt.start.reset();
    }
    std::stable_sort(attempts_.begin(), attempts_.end(),
                     [](const Attempt& a, const Attempt& b) { return a.start < b.start; });
    const std::string caller = attempts_[0].caller;
    if (std::erase_if(attempts_, [&](const Attempt& one) { return one.caller != caller; }) != 0) {
      remarks.assumed(file, "the calls of other services are part of the first one's latencies");
    }
    // A client span around other client spans is their call, not one more attempt.
    std::set<std::string> parents;
    for (const Attempt& attempt : attempts_) parents.insert(attempt.parent_span);
    parents.erase("");
    std::erase_if(attempts_, [&](const Attempt& one) { return parents.contains(one.span); });
    if (attempts_.empty()) throw_mistake(file, "the spans of this trace are each other's parents");
  }

  Json dependencies(const Location& file, Remarks& remarks) const {
    std::map<std::string, Json> scripts;
    for (const Attempt& attempt : attempts_) {
      Json& script = scripts.try_emplace(attempt.dependency, Json::array()).first->second;
      if (attempt.write) remark_on_writes(file, remarks);
      if (attempt.observed.unanswered()) {
        remarks.assumed(attempt.where, "an attempt that was given up on would never be answered");
      }
      if (attempt.observed.end != Observed::End::unsent) script.items.push_back(step_json(attempt));
    }
    Json all = Json::object();
    for (auto& [name, script] : scripts) {
      if (script.items.empty()) {
        remarks.assumed(file, in_quotes(name) + " is down, since no request to it was let through");
        script.items.push_back(Json::object({{"fault", "refused"}}));
      }
      all.items.emplace_back(Json::object({{"script", script}})).key = name;
    }
    remarks.filled_in(file, "a policy that sends more requests meets the last outcome again");
    return all;
  }

  Json calls(const Location& file, Remarks& remarks) const {
    Json list = Json::array();
    Nanos previous_end = attempts_[0].start.value_or(0);
    for (const ReplayedCall& call : group_calls(attempts_, remarks)) {
      if (call.first->start && call.first->start < previous_end) {
        remarks.not_simulated(file, "calls that overlapped; here they go one after another");
      }
      list.items.push_back(call_json(call, previous_end));
      previous_end = std::max(previous_end, call.end);
    }
    return list;
  }

  std::optional<std::string> chosen_;
  std::optional<std::string> first_seen_;
  std::vector<Attempt> attempts_;
  std::vector<std::string> failed_others_;
  bool has_others_ = false;
};

}  // namespace

std::unique_ptr<ScenarioMaker> replay_maker(const std::string& workflow) {
  return std::make_unique<ReplayMaker>(workflow);
}

}  // namespace retrysim::importing
