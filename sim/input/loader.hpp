#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/analysis/study.hpp"
#include "sim/input/sources.hpp"
#include "sim/json/json.hpp"

namespace retrysim {

/// Stands for all built-in scenarios where a folder may be given.
constexpr std::string_view all_built_ins = "built-in";

/// Reads policies and scenarios. A reference is a path, "-" or the name of a built-in; a policy may
/// also be a deployed config, as FILE or FILE#NAME.
/// Every function throws InputError with all the mistakes that it found.
class Loader {
 public:
  enum class Kind : std::uint8_t { scenario, policy, other };

  explicit Loader(Sources& sources) : sources_(sources) {}

  std::shared_ptr<const Policy> policy(const std::string& reference);
  Study study(const std::string& reference);

  /// From JSON text. Paths in it are relative to the working directory.
  std::shared_ptr<const Policy> parse_policy(std::string_view text,
                                             const std::string& name = "policy");
  Study parse_study(std::string_view text, const std::string& name = "scenario");

  /// Valid JSON that stands alone, to be changed and then read by the two below.
  Json resolved_policy(const std::string& reference);
  Json resolved_scenario(const std::string& reference);
  static std::shared_ptr<const Policy> read_policy(const Json& resolved);
  static Study read_study(const Json& resolved);

  /// What a reference names, judging by its keys. `other` is a rate card, a baseline or a schema.
  Kind kind_of(const std::string& reference);
  /// True only for what is surely a scenario: a built-in, or a file with "dependencies".
  bool names_a_scenario(const std::string& reference);
  /// The files in a folder, the built-in scenarios for `all_built_ins`, or else the reference.
  std::vector<std::string> expand(const std::string& reference);

  /// Hears of each setting in a deployed config that was assumed or could not be simulated.
  std::function<void(const std::string& line)> on_note;

 private:
  Sources& sources_;
};

}  // namespace retrysim
