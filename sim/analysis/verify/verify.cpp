#include "sim/analysis/verify/verify.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "sim/analysis/bounds.hpp"
#include "sim/analysis/verify/alphabet.hpp"
#include "sim/analysis/verify/question.hpp"
#include "sim/analysis/verify/replayer.hpp"

namespace retrysim {
namespace {

using Conclusion = Verification::Conclusion;

/// A policy with no limits that makes this many attempts is taken never to stop.
constexpr std::int64_t endless_attempts = 10'000;

/// The start of some sequences, up to a request that needs its outcome.
struct Node {
  std::uint32_t parent = 0;  // in the level before
  const Outcome* outcome = nullptr;
  std::vector<double> jitter{};  // all draws so far
  Nanos now = 0;
  double sequences = 1;  // the starts that were merged into it
};

Wide count_of(const std::vector<Wide>& counts, Count count) {
  return counts[CountLayout::index(count)];
}

class Search {
 public:
  Search(const Case& subject, const VerifyOptions& options, bool ends_only)
      : subject_(subject),
        options_(options),
        question_(subject),
        merges_(options.merge && !question_.has_opaque_state),
        alphabet_(*subject.scenario, question_.policies, question_.commits_matter,
                  question_.scope.early_retries, question_.scope.horizon),
        replayer_(subject) {
    question_.scope.outer_clock = !ends_only;
    result_.ends_only = ends_only;
    result_.statuses = alphabet_.status_names();
    result_.tried_retry_after = alphabet_.tries_retry_after();
    result_.tried_commits = question_.commits_matter;
  }

  Verification finish() {
    levels_.emplace_back(1);
    play();
    while (result_.verdict == Conclusion::holds && !levels_.back().empty()) {
      // A short counterexample is better, so endless ones are looked for only after the shortest.
      if (levels_.size() == 3 && question_.is_unlimited && find_endless_retries()) break;
      expand_level();
    }
    return result_;
  }

 private:
  void expand_level() {
    const std::size_t depth = levels_.size();
    levels_.emplace_back();
    in_level_.clear();
    for (std::uint32_t index = 0;
         index < levels_[depth - 1].size() && result_.verdict == Conclusion::holds; ++index) {
      if (result_.played >= options_.max_played || outcomes_played_ / 20 >= options_.max_played ||
          depth > VerifyOptions::max_depth) {
        result_.verdict = Conclusion::cut_short;
        return;
      }
      if (options_.progress && index % 256 == 0) {
        options_.progress(static_cast<double>(result_.played) /
                          static_cast<double>(options_.max_played));
      }
      expand(depth - 1, index);
    }
  }

  void expand(std::size_t level, std::uint32_t index) {
    const Node& node = levels_[level][index];
    replayer_.outcomes.resize(level);
    for (std::uint32_t at = index; level > 0; at = levels_[level--][at].parent) {
      replayer_.outcomes[level - 1] = levels_[level][at].outcome;
    }
    replayer_.jitter = node.jitter;
    std::vector<const Outcome*> choices;
    replayer_.at_frontier = [&](const ChoicePoint& point) {
      choices = alphabet_.outcomes_at(point);
    };
    replayer_.play();

    replayer_.at_frontier = [&](const ChoicePoint& point) {
      reach(point, {index, replayer_.outcomes.back(), {}, point.now(), node.sequences});
    };
    replayer_.outcomes.emplace_back();
    for (const Outcome* outcome : choices) {
      replayer_.outcomes.back() = outcome;
      try_draws(node.jitter, node.sequences);
    }
  }

  /// Plays with these draws and low ones after them, and then raises each of those in turn.
  /// Returns the number of draws made before another request, or nothing if none followed.
  std::optional<std::size_t> try_draws(const std::vector<double>& given, double sequences) {
    if (result_.verdict != Conclusion::holds) return std::nullopt;
    replayer_.jitter = given;
    play();
    const auto shape = replayer_.draws_before_frontier();
    if (!shape) result_.covered += sequences;
    for (std::vector<double> draws = replayer_.jitter; draws.size() > given.size();
         draws.pop_back()) {
      draws.back() = 1;
      const bool deadline_intervenes =
          try_draws(draws, sequences) != shape && shape == draws.size();
      if (deadline_intervenes && raise_to_longest_that_fits(draws)) try_draws(draws, sequences);
    }
    return shape;
  }

  /// When the longest wait runs into a deadline, the longest that does not is an end too.
  bool raise_to_longest_that_fits(std::vector<double>& draws) {
    const auto at_frontier = std::exchange(replayer_.at_frontier, {});
    double fits = 0;
    for (unsigned halvings = 1; halvings <= 10; ++halvings) {
      draws.back() = fits + 1.0 / (1U << halvings);
      replayer_.jitter = draws;
      replayer_.play();
      if (replayer_.draws_before_frontier() == draws.size()) fits = draws.back();
    }
    replayer_.at_frontier = at_frontier;
    draws.back() = fits;
    return fits > 0;
  }

  /// Of two starts with the same future, the later one gives the longer call.
  void reach(const ChoicePoint& point, Node node) {
    std::vector<Node>& level = levels_.back();
    std::size_t place = level.size();
    if (merges_) {
      const std::uint64_t state = question_.state_of(point);
      if (const auto known = in_level_.find(state); known != in_level_.end()) {
        auto& [earliest, latest] = known->second;
        node.sequences = level[latest].sequences += node.sequences;
        const bool is_earliest = result_.ends_only && node.now < level[earliest].now;
        if (!is_earliest && node.now <= level[latest].now) return;
        std::size_t& end = is_earliest ? earliest : latest;
        if (result_.ends_only && earliest == latest) end = place;
        place = end;
      } else {
        if (question_.can_close_cycles && !is_latest(state, node.now)) return;
        in_level_.try_emplace(state, place, place);
      }
    }
    node.jitter = replayer_.jitter;
    (place == level.size() ? level.emplace_back() : level[place]) = std::move(node);
  }

  bool is_latest(std::uint64_t state, Nanos now) {
    const auto [entry, is_new] = latest_.try_emplace(state, now);
    const bool latest = is_new || now > entry->second;
    entry->second = std::max(entry->second, now);
    result_.has_cycles = result_.has_cycles || !latest;
    return latest;
  }

  void play() {
    const std::vector<Wide>& counts = replayer_.play();
    ++result_.played;
    outcomes_played_ += replayer_.outcomes.size();
    result_.depth = std::max(result_.depth, replayer_.outcomes.size());
    result_.most_requests = std::max(result_.most_requests,
                                     static_cast<std::uint64_t>(count_of(counts, Count::attempts)));
    result_.longest_time =
        std::max(result_.longest_time, saturate(count_of(counts, Count::elapsed)));
    if (question_.is_violated(counts)) keep_counterexample(replayer_);
  }

  void keep_counterexample(const Replayer& replayer) {
    result_.verdict = Conclusion::violated;
    for (std::size_t i = 0; i < replayer.outcomes.size(); ++i) {
      result_.counterexample.steps.push_back({replayer.dependencies[i], *replayer.outcomes[i]});
    }
    result_.counterexample.jitter = replayer.jitter;
  }

  /// Tries each failure for ever, with a clock that stops later and later.
  bool find_endless_retries() {
    Nanos latency = second;
    for (const LayerSettings& layer : subject_.policy->layers) {
      latency = std::min(latency, layer.timeout);
    }
    for (const Outcome* failure : alphabet_.slow_failures(latency)) {
      for (Nanos until = saturate(Wide{latency} * 1000); until < never / 4; until *= 4) {
        auto stopped = std::make_shared<Scenario>(*subject_.scenario);
        stopped->until = until;
        Replayer replayer({.scenario = stopped, .policy = subject_.policy});
        replayer.outcomes = {failure};
        replayer.repeat_last = true;
        const std::vector<Wide>& counts = replayer.play();
        if (count_of(counts, Count::unfinished) == 0) break;
        if (count_of(counts, Count::attempts) < endless_attempts) continue;
        if (worst_case(*subject_.policy).time != never || !question_.is_violated(counts)) break;
        keep_counterexample(replayer);
        result_.counterexample.endless_until = until;
        return true;
      }
    }
    return false;
  }

  const Case& subject_;
  const VerifyOptions& options_;
  Question question_;
  bool merges_;
  Alphabet alphabet_;
  Replayer replayer_;
  std::vector<std::vector<Node>> levels_;  // by the number of outcomes chosen
  /// The earliest and the latest node of each state in the last level.
  std::unordered_map<std::uint64_t, std::pair<std::size_t, std::size_t>> in_level_;
  std::unordered_map<std::uint64_t, Nanos> latest_;
  std::uint64_t outcomes_played_ = 0;  // long sequences count for more against the limit
  Verification result_;
};

}  // namespace

Verification verify(const Case& subject, const VerifyOptions& options) {
  const Question question(subject);
  if (!options.merge || options.max_played <= options.max_played_in_full || question.is_unlimited ||
      !question.earliest_is_enough) {
    return Search(subject, options, false).finish();
  }
  VerifyOptions brief = options;
  brief.max_played = options.max_played_in_full;
  const Verification full = Search(subject, brief, false).finish();
  return full.verdict != Conclusion::cut_short ? full : Search(subject, options, true).finish();
}

}  // namespace retrysim
