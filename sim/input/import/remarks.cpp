#include "sim/input/import/remarks.hpp"

#include <fmt/core.h>

#include <array>

namespace retrysim::importing {

void Remarks::add(Remark remark) {
  if (said_.insert(remark.text).second) remarks_.push_back(std::move(remark));
}

std::vector<std::string> Remarks::lines(Kind least) const {
  constexpr std::array labels{"default", "assumed", "not simulated"};
  std::vector<std::string> lines;
  for (auto kind = static_cast<std::size_t>(least); kind < labels.size(); ++kind) {
    for (const Remark& remark : remarks_) {
      if (remark.kind == static_cast<Kind>(kind)) {
        lines.push_back(fmt::format("{}: {}: {}", remark.where.text(), labels[kind], remark.text));
      }
    }
  }
  return lines;
}

std::string Remarks::sentences() const {
  std::string text;
  for (const Kind kind : {Kind::assumed, Kind::not_simulated}) {
    for (const Remark& remark : remarks_) {
      if (remark.kind == kind) {
        text += (kind == Kind::assumed ? " Assumed: " : " Not simulated: ") + remark.text + ".";
      }
    }
  }
  return text;
}

}  // namespace retrysim::importing
