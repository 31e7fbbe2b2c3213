#include "sim/world/recovery.hpp"

#include <algorithm>

namespace retrysim {

std::vector<Span> disturbances(const Scenario& scenario) {
  std::vector<Span> spans;
  for (const DependencySpec& dependency : scenario.dependencies) {
    for (const TimedFault& fault : dependency.faults) spans.push_back({fault.from, fault.until});
    for (const Slowdown& slowdown : dependency.slowdowns) {
      spans.push_back({slowdown.from, slowdown.until});
    }
  }
  std::erase_if(spans, [](Span span) { return span.until == never; });
  if (!scenario.load) return spans;
  Nanos start = 0;
  for (const Load::Phase& phase : scenario.load->phases) {
    const Nanos end = saturating_add(start, phase.length);
    if (phase.rate.per_second() > scenario.load->phases.back().rate.per_second()) {
      spans.push_back({start, end});
    }
    start = end;
  }
  return spans;
}

std::optional<RecoveryMeter> RecoveryMeter::for_scenario(const Scenario& scenario) {
  if (!scenario.load) return std::nullopt;
  const Nanos end = std::min(scenario.load->end(), scenario.until);
  Span disturbed{never, 0};
  for (const Span span : disturbances(scenario)) {
    if (span.from < end) {
      disturbed = {std::min(disturbed.from, span.from), std::max(disturbed.until, span.until)};
    }
  }
  const bool goes_quiet =
      !scenario.load->phases.empty() && scenario.load->phases.back().rate.millionths == 0;
  if (disturbed.from == never || disturbed.until >= end || goes_quiet) return std::nullopt;
  return RecoveryMeter(disturbed, end,
                       scenario.load->form == Load::Form::closed ? scenario.load->clients : 0);
}

RecoveryMeter::RecoveryMeter(Span disturbed, Nanos end, std::uint32_t looping_clients)
    : disturbed_(disturbed),
      bin_width_((end - disturbed.until - 1) / 1000 + 1),
      looping_clients_(looping_clients),
      after_(1000) {}

void RecoveryMeter::reset() {
  before_ = {};
  stuck_ = 0;
  slowest_before_ = 0;
  std::fill(after_.begin(), after_.end(), Bin{});
}

bool RecoveryMeter::is_prompt(Nanos latency) const {
  return latency - slowest_before_ <= slowest_before_;
}

[[gnu::noinline]] void RecoveryMeter::add_call(Nanos started, Nanos latency, bool succeeded,
                                               bool finished) {
  if (started < disturbed_.until) {
    stuck_ += finished ? 0 : 1;
    if (saturating_add(started, latency) >= disturbed_.from) return;
    ++before_.calls;
    before_.good += succeeded ? 1 : 0;
    if (succeeded) slowest_before_ = std::max(slowest_before_, latency);
    return;
  }
  const auto bin = static_cast<std::size_t>((started - disturbed_.until) / bin_width_);
  if (bin >= after_.size() || (!finished && is_prompt(latency))) return;
  ++after_[bin].calls;
  after_[bin].good += succeeded && (before_.good == 0 || is_prompt(latency)) ? 1 : 0;
}

Nanos RecoveryMeter::recovery_time() const {
  if (looping_clients_ != 0 && stuck_ * 10 > looping_clients_) return never;
  // Each client's first call comes with no thinking before it, so it would overstate the pace.
  const std::int64_t paced = looping_clients_ != 0 ? before_.good - looping_clients_ : 0;
  const Bin normal = before_.good == 0 ? Bin{1, 1} : before_;
  Wide shortfall = 0;
  Wide worst = 0;
  std::size_t bins_to_recover = 0;
  std::size_t bins_with_calls = 0;
  for (std::size_t bin = 0; bin < after_.size(); ++bin) {
    const auto [calls, good] = after_[bin];
    shortfall += paced > 0 ? Wide{9} * paced * bin_width_ - Wide{10} * disturbed_.from * good
                           : Wide{9} * normal.good * calls - Wide{10} * normal.calls * good;
    if (after_[bin].calls != 0) bins_with_calls = bin + 1;
    if (shortfall > worst) {
      worst = shortfall;
      bins_to_recover = bin + 1;
    }
  }
  if (bins_to_recover >= bins_with_calls || bins_to_recover * 10 > after_.size() * 9) return never;
  return static_cast<Nanos>(bins_to_recover) * bin_width_;
}

}  // namespace retrysim
