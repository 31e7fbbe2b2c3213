#include <fmt/core.h>

#include <algorithm>

#include "sim/input/import/syntax.hpp"
#include "sim/input/import/text.hpp"
#include "sim/json/json_text.hpp"

namespace retrysim::importing {
namespace {

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  return trimmed(line);
}

bool is_continued(std::string_view line) {
  return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

/// The key ends at the first "=", ":" or space that no backslash escapes.
Json property(std::string_view line, const Location& where) {
  std::string key;
  std::size_t i = 0;
  for (; i < line.size() && std::string_view("=: \t").find(line[i]) == std::string_view::npos;
       ++i) {
    key += line[line[i] == '\\' && i + 1 < line.size() ? ++i : i];
  }
  std::string_view rest = trimmed(line.substr(i));
  if (rest.starts_with('=') || rest.starts_with(':')) rest = trimmed(rest.substr(1));
  Json value{std::string(rest)};
  std::erase(value.text, '\\');
  value.key = std::move(key);
  value.where = value.key_where = where;
  value.where.column += static_cast<std::uint32_t>(line.size() - rest.size());
  return value;
}

}  // namespace

std::vector<Json> parse_properties(std::string_view text,
                                   const std::shared_ptr<const Origin>& origin) {
  text = without_byte_order_mark(text);
  std::vector<Json> documents{Json::object()};
  std::size_t values = 0;
  for (std::uint32_t number = 1; !text.empty(); ++number) {
    const Location where{origin, number, 1};
    std::string line(take_line(text));
    if (line == "#---" || line == "!---") documents.push_back(Json::object());
    if (documents.size() > max_documents || values > max_values) {
      throw_mistake(where, fmt::format("a file may hold at most {} documents and {} values",
                                       max_documents, max_values));
    }
    if (line.empty() || line[0] == '#' || line[0] == '!') continue;
    for (bool more = is_continued(line); more; ++number) {
      const std::string_view next = take_line(text);
      line.pop_back();
      line += next;
      more = is_continued(next);
    }
    documents.back().items.push_back(property(line, where));
    ++values;
  }
  return documents;
}

}  // namespace retrysim::importing
