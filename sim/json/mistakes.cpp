#include "sim/json/mistakes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <tuple>

#include "sim/engine/errors.hpp"

namespace retrysim {
namespace {

constexpr std::size_t max_reported = 100;

/// Without case and separators, so that "maxAttempts" finds "max_attempts".
std::string folded(std::string_view name) {
  std::string result;
  for (const char c : name.substr(0, 200)) {
    if (c != '_' && c != '-' && c != ' ') {
      result += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    }
  }
  return result;
}

/// Insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

void Mistakes::add(const Location& where, std::string message) {
  ++added_;
  const bool repeated = std::any_of(mistakes_.begin(), mistakes_.end(), [&](const Mistake& other) {
    return other.message == message && other.where.text() == where.text();
  });
  if (!repeated) mistakes_.push_back({where, std::move(message)});
  if (mistakes_.size() == max_reported) throw_if_any();
}

void Mistakes::throw_if_any() const {
  if (mistakes_.empty()) return;
  std::vector<Mistake> sorted = mistakes_;
  const auto place = [](const Mistake& mistake) {
    return std::tuple(Location{mistake.where.origin}.text(), mistake.where.line,
                      mistake.where.column);
  };
  std::stable_sort(sorted.begin(), sorted.end(),
                   [&](const Mistake& a, const Mistake& b) { return place(a) < place(b); });
  std::string report;
  for (const Mistake& mistake : sorted) {
    report +=
        fmt::format("{}{}: {}", report.empty() ? "" : "\n", mistake.where.text(), mistake.message);
  }
  if (sorted.size() == max_reported) {
    report += fmt::format("\nstopped after {} mistakes", max_reported);
  }
  throw InputError(report);
}

void throw_mistake(const Location& where, const std::string& message) {
  throw InputError(where.text() + ": " + message);
}

std::string in_quotes(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 120);
  while (length > 0 && length < text.size() &&
         (static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80) {
    --length;
  }
  std::string shown;
  for (const char c : text.substr(0, length)) {
    shown += c == '\n' ? "\\n" : c == '\0' ? "\\0" : std::string(1, c);
  }
  return fmt::format("\"{}{}\"", shown, length < text.size() ? "..." : "");
}

std::string quoted_list(const std::vector<std::string>& names, std::string_view last_joint) {
  std::string list;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i > 0) list += i + 1 < names.size() ? ", " : fmt::format(" {} ", last_joint);
    list += in_quotes(names[i]);
  }
  return list;
}

std::string suggest(std::string_view wrong, const std::vector<std::string>& known,
                    const std::string& otherwise) {
  const std::string typed = folded(wrong);
  const std::string* best = nullptr;
  std::size_t best_distance = std::min<std::size_t>(3, (typed.size() + 1) / 3) + 1;
  for (const std::string& name : known) {
    const std::string candidate = folded(name);
    // A missing or added ending, as in "elapsed" or "timeout_ms", counts as one slip.
    const bool shares_start = std::min(typed.size(), candidate.size()) >= 5 &&
                              (candidate.starts_with(typed) || typed.starts_with(candidate));
    const std::size_t distance =
        std::min(edit_distance(typed, candidate), shares_start ? 1 : best_distance);
    if (distance < best_distance) {
      best = &name;
      best_distance = distance;
    }
  }
  return best != nullptr ? "; did you mean " + in_quotes(*best) + "?" : otherwise;
}

std::string suggest(std::string_view wrong, const std::vector<std::string>& known) {
  return suggest(wrong, known,
                 known.empty() || known.size() > 30 ? "" : "; use " + quoted_list(known));
}

}  // namespace retrysim
