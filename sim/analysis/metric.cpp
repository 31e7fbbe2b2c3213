#include "sim/analysis/metric.hpp"

#include "sim/world/recovery.hpp"

namespace retrysim {
namespace {

using Kind = Metric::Kind;

class Catalogue {
 public:
  explicit Catalogue(const Scenario& scenario)
      : scenario_(scenario), writes_(has_writes(scenario)) {}

  std::vector<Metric> build() && {
    add_calls();
    add_latencies("latency_", false);
    add_latencies("success_latency_", true);
    add_protection();
    add_effects();
    add_costs(0);
    add_workflows(0);
    add_recovery();
    add_section<Stop>("stops", stop_names);
    add_section<Disposition>("dispositions", disposition_names);
    if (writes_) add_section<DuplicateCause>("duplicates", duplicate_cause_names);
    for (std::size_t index = 0; index < scenario_.dependencies.size(); ++index) {
      add_dependency(index);
    }
    const CountLayout layout(scenario_);
    for (const auto& [account, offset] : layout.accounts()) add_account(account, offset);
    return std::move(metrics_);
  }

 private:
  static std::size_t at(Count count, std::size_t account = 0) {
    return account + CountLayout::index(count);
  }

  Metric& add(std::string key, std::size_t count, Unit unit = Unit::count,
              Worse worse = Worse::higher) {
    const double divisor = unit == Unit::milliseconds ? 1e6
                           : unit == Unit::money      ? money_per_unit
                                                      : 1;
    return metrics_.emplace_back(Metric{.section = section_,
                                        .owner = owner_,
                                        .key = std::move(key),
                                        .unit = unit,
                                        .worse = worse,
                                        .count = count,
                                        .witness = count,
                                        .divisor = divisor,
                                        .applies = unit != Unit::money || scenario_.priced});
  }

  Metric& add_ratio(std::string key, std::size_t count, std::size_t per, Unit unit) {
    Metric& metric =
        add(std::move(key), count, unit, unit == Unit::fraction ? Worse::lower : Worse::higher);
    metric.kind = Kind::ratio;
    metric.per = per;
    if (unit == Unit::fraction) metric.witness = at(Count::failures);
    return metric;
  }

  void add_successes(std::size_t account) {
    add("calls", at(Count::calls, account), Unit::count, Worse::neither);
    add("successes", at(Count::successes, account), Unit::count, Worse::lower);
    add_ratio("success_rate", at(Count::successes, account), at(Count::calls, account),
              Unit::fraction);
  }

  void add_calls() {
    add_successes(0);
    add("unfinished", at(Count::unfinished));
    add("attempts", at(Count::attempts));
    add_ratio("attempts_per_call", at(Count::attempts), at(Count::calls), Unit::ratio);
    add("peak_attempts_per_second", at(Count::peak_attempts), Unit::per_second).divisor =
        static_cast<double>(scenario_.peak_window) / second;
    add("wait_ms", at(Count::wait), Unit::milliseconds, Worse::neither);
    add("early_retries", at(Count::early_retries));
    add("elapsed_ms", at(Count::elapsed), Unit::milliseconds);
  }

  void add_latencies(const std::string& prefix, bool successes_only) {
    for (const auto& [name, thousandths] : {std::pair{"mean", 0},
                                            {"p50", 500},
                                            {"p90", 900},
                                            {"p99", 990},
                                            {"p999", 999},
                                            {"max", 1000}}) {
      Metric& metric = add(prefix + name + "_ms", at(Count::slowest_call), Unit::milliseconds);
      metric.kind = thousandths == 0 ? Kind::latency_mean : Kind::latency_percentile;
      metric.thousandths = thousandths;
      metric.successes_only = successes_only;
    }
  }

  void add_protection() {
    add("breaker_trips", at(Count::breaker_trips));
    add("breaker_rejections", at(Count::breaker_rejections), Unit::count, Worse::neither);
    add("breaker_open_ms", at(Count::breaker_open), Unit::milliseconds, Worse::neither);
    add("throttled", at(Count::throttled), Unit::count, Worse::neither);
    add("wasted_work_ms", at(Count::wasted_work), Unit::milliseconds);
  }

  void add_effects() {
    add("effects", at(Count::effects), Unit::count, Worse::neither).applies = writes_;
    add("duplicate_effects", at(Count::duplicate_effects)).applies = writes_;
    add("unacknowledged_effects", at(Count::unacknowledged_effects)).applies = writes_;
    add("suppressed_effects", at(Count::suppressed_effects)).applies = writes_;
    add("intents", at(Count::intents), Unit::count, Worse::neither).applies = writes_;
    add("duplicated_intents", at(Count::duplicated_intents), Unit::count, Worse::neither).applies =
        writes_;
  }

  void add_costs(std::size_t account) {
    add("cost", at(Count::cost, account), Unit::money);
    add_ratio("cost_per_success", at(Count::cost, account), at(Count::successes, account),
              Unit::money);
    add("wasted_cost", at(Count::wasted_cost, account), Unit::money);
  }

  void add_workflows(std::size_t account) {
    const std::size_t workflows = at(Count::workflows, account);
    add("workflows", workflows, Unit::count, Worse::neither);
    add_ratio("workflow_success_rate", at(Count::workflow_successes, account), workflows,
              Unit::fraction);
    add_ratio("workflow_time_mean_ms", at(Count::workflow_time, account), workflows,
              Unit::milliseconds);
    add("workflow_time_max_ms", at(Count::slowest_workflow, account), Unit::milliseconds).kind =
        Kind::highest;
    add_ratio("workflow_cost_mean", at(Count::cost, account), workflows, Unit::money);
    add("workflow_cost_max", at(Count::dearest_workflow, account), Unit::money).kind =
        Kind::highest;
  }

  void add_recovery() {
    const bool measured = RecoveryMeter::for_scenario(scenario_).has_value();
    const auto add_measured = [&](const char* key, Count count, Unit unit, Worse worse, Kind kind) {
      Metric& metric = add(key, at(count), unit, worse);
      metric.kind = kind;
      metric.per = at(Count::recovered);
      metric.witness = at(Count::recovery);
      metric.applies = measured;
    };
    add_measured("recovery_ms", Count::recovery, Unit::milliseconds, Worse::higher, Kind::recovery);
    add_measured("recovered_runs", Count::recovered, Unit::count, Worse::neither, Kind::total);
    add_measured("collapsed_runs", Count::collapsed, Unit::count, Worse::higher, Kind::total);
  }

  template <class Enum, class Names>
  void add_section(const char* section, const Names& names) {
    section_ = section;
    for (std::size_t i = 0; i < names.size(); ++i) {
      add(std::string(names[i]), CountLayout::index(static_cast<Enum>(i)), Unit::count,
          Worse::neither);
    }
  }

  void add_dependency(std::size_t index) {
    using enum DependencyCount;
    section_ = "dependencies";
    owner_ = scenario_.dependencies[index].name;
    const auto of = [index](DependencyCount count) { return CountLayout::index(index, count); };
    add("requests", of(requests));
    add_ratio("amplification", of(requests), of(needed), Unit::ratio);
    for (const auto& [key, count] : {std::pair{"rate_limited", rate_limited},
                                     {"shed", shed},
                                     {"dropped", dropped},
                                     {"abandoned", abandoned},
                                     {"peak_queue", peak_queue},
                                     {"replays", replays},
                                     {"ignored_keys", ignored_keys},
                                     {"breaker_trips", breaker_trips}}) {
      add(key, of(count), Unit::count, Worse::neither);
    }
    add("work_ms", of(work), Unit::milliseconds, Worse::neither);
    add("wasted_work_ms", of(wasted_work), Unit::milliseconds);
    add("effects", of(effects), Unit::count, Worse::neither).applies = writes_;
    add("duplicate_effects", of(duplicate_effects)).applies = writes_;
    add("cost", of(cost), Unit::money);
    add("wasted_cost", of(wasted_cost), Unit::money);
  }

  void add_account(const Account& account, std::size_t offset) {
    constexpr std::array sections{"workflows", "turns", "tools"};
    section_ = sections[static_cast<std::size_t>(account.kind)];
    owner_ = account.name;
    add_successes(offset);
    add("attempts", at(Count::attempts, offset));
    add_costs(offset);
    if (account.kind == Account::Kind::workflow) add_workflows(offset);
  }

  const Scenario& scenario_;
  bool writes_;
  std::string section_;
  std::string owner_;
  std::vector<Metric> metrics_;
};

}  // namespace

std::string Metric::name() const {
  if (section.empty()) return key;
  return section + "." + (owner.empty() ? "" : owner + ".") + key;
}

std::vector<Metric> metrics_of(const Scenario& scenario) { return Catalogue(scenario).build(); }

}  // namespace retrysim
