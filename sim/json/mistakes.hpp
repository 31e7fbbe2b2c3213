#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/json/json.hpp"

namespace retrysim {

/// Gathers what is wrong with the input, so that all of it can be reported at once.
class Mistakes {
 public:
  void add(const Location& where, std::string message);
  [[nodiscard]] std::size_t size() const { return added_; }
  /// Throws InputError with one line for each, in the order of the files.
  void throw_if_any() const;

 private:
  struct Mistake {
    Location where;
    std::string message;
  };

  std::vector<Mistake> mistakes_;
  std::size_t added_ = 0;
};

[[noreturn]] void throw_mistake(const Location& where, const std::string& message);

/// In double quotes, and shortened if it is long.
std::string in_quotes(std::string_view text);

/// `"a", "b" or "c"`
std::string quoted_list(const std::vector<std::string>& names, std::string_view last_joint = "or");

/// `; did you mean "x"?` if a known name is close, and otherwise `otherwise`.
std::string suggest(std::string_view wrong, const std::vector<std::string>& known,
                    const std::string& otherwise);
/// As above, and otherwise the known names.
std::string suggest(std::string_view wrong, const std::vector<std::string>& known);

}  // namespace retrysim
