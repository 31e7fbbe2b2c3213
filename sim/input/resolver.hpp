#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "sim/input/built_ins.hpp"
#include "sim/input/sources.hpp"
#include "sim/json/json.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim {

/// Hears of each setting in a deployed config that was assumed or could not be simulated.
using NoteListener = std::function<void(const std::string& line)>;

/// A deployed config that stands for a policy, written as FILE or FILE#NAME.
struct ConfigReference {
  std::string path;
  std::string selection;
  const std::string* text;
};

/// Nothing if `reference`, which is relative to `folder`, is anything else. A file whose own name
/// holds a "#" comes first.
std::optional<ConfigReference> find_config(Sources& sources, const std::string& reference,
                                           const std::string& folder = "");

/// Follows references to files and built-ins, so that a document stands alone. What it cannot
/// follow becomes a mistake and an empty policy, so that reading can go on.
class Resolver {
 public:
  Resolver(Sources& sources, Mistakes& mistakes, NoteListener on_note = {})
      : sources_(sources), mistakes_(mistakes), on_note_(std::move(on_note)) {}

  /// `policy` is a reference or an object. The result has no `extends`, and `wraps` is an object.
  Json resolve_policy(const Json& policy) { return resolve_layer(policy, 1); }

  /// Puts policies and the rate card in place of their references.
  Json resolve_scenario(Json scenario);

  /// The file that `reference` names, or else the built-in, named after it unless it has a name.
  /// Adds a mistake if there is neither. `noun` is what to call it then.
  std::optional<Json> open(const Json& reference, std::span<const BuiltIn> built_ins,
                           const std::string& noun);

 private:
  Json resolve_layer(const Json& policy, std::size_t depth);
  Json resolve_reference(const Json& reference, std::size_t depth);
  std::optional<Json> open_policy(const Json& reference);
  void resolve_calls(Json* calls);
  void resolve_in_place(Json* policy);

  Sources& sources_;
  Mistakes& mistakes_;
  NoteListener on_note_;
  std::vector<std::string> open_policies_;
  std::size_t values_ = 0;
};

/// `base` with `overrides` applied, by the rules of `extends`.
Json merge_policies(Json base, const Json& overrides);

/// Turns a shorthand, such as `"deadline": "10s"`, into the object that it stands for.
void expand_shorthand(Json& member);

}  // namespace retrysim
