// JSON of any length, read once and not kept.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>

#include "sim/json/json.hpp"

namespace retrysim::importing {

/// The next part of a file, valid until the next call; empty at the end.
using NextBlock = std::function<std::string_view()>;

/// A path is written as "log.entries[].time". That of a top-level object is empty.
class JsonVisitor {
 public:
  virtual ~JsonVisitor() = default;
  /// May move from `value`.
  virtual void scalar(std::string_view path, Json& value) = 0;
  virtual void object_ended(std::string_view path, const Location& began) = 0;
};

/// If `path` is `prefix` or lies within it, leaves the rest of it.
inline bool take_prefix(std::string_view& path, std::string_view prefix) {
  if (!path.starts_with(prefix) || (path.size() > prefix.size() && path[prefix.size()] != '.')) {
    return false;
  }
  path.remove_prefix(std::min(prefix.size() + 1, path.size()));
  return true;
}

/// Reads objects one after another, as in JSON Lines, or in one list. Throws InputError.
void stream_json(const NextBlock& next, const std::string& name, JsonVisitor& visitor);

}  // namespace retrysim::importing
