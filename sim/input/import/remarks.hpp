#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "sim/json/json.hpp"

namespace retrysim::importing {

/// Where an import says more, or less, than its file does. Texts are clauses, with no full stop.
class Remarks {
 public:
  enum class Kind : std::uint8_t { filled_in, assumed, not_simulated };

  void filled_in(const Location& where, std::string text) {
    add({Kind::filled_in, where, std::move(text)});
  }
  void assumed(const Location& where, std::string text) {
    add({Kind::assumed, where, std::move(text)});
  }
  void not_simulated(const Location& where, std::string text) {
    add({Kind::not_simulated, where, std::move(text)});
  }

  /// "file:line:column: kind: text" for each, from the kind `least` on.
  [[nodiscard]] std::vector<std::string> lines(Kind least = Kind::filled_in) const;
  /// What was assumed or not simulated, for a description. Each sentence follows a space.
  [[nodiscard]] std::string sentences() const;

 private:
  struct Remark {
    Kind kind;
    Location where;
    std::string text;
  };

  void add(Remark remark);

  std::vector<Remark> remarks_;
  std::set<std::string> said_;
};

/// A policy or a scenario, and what its reader should know of it.
struct Imported {
  Json document;
  Remarks remarks;
};

}  // namespace retrysim::importing
