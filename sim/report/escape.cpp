#include "sim/report/escape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/locale/utf.hpp>

namespace retrysim {
namespace {

namespace utf = boost::locale::utf;

/// Calls `visit` with each code point and its bytes.
template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  for (const auto* next = text.begin(); next != text.end();) {
    const auto* const start = next;
    const utf::code_point point = utf::utf_traits<char>::decode(next, text.end());
    if (!utf::is_valid_codepoint(point)) next = start + 1;
    visit(point, std::string_view(start, next));
  }
}

bool within(utf::code_point point,
            std::initializer_list<std::pair<utf::code_point, utf::code_point>> ranges) {
  return std::any_of(ranges.begin(), ranges.end(),
                     [point](auto range) { return range.first <= point && point <= range.second; });
}

// Not wcwidth, which depends on the locale and the C library: output is the same everywhere.
std::size_t width_of(utf::code_point point) {
  if (point < 0x300) return 1;
  if (within(point, {{0x300, 0x36F}, {0x200B, 0x200F}, {0xFE00, 0xFE0F}})) return 0;
  return within(point, {{0x1100, 0x115F},
                        {0x2E80, 0xA4CF},
                        {0xAC00, 0xD7A3},
                        {0xF900, 0xFAFF},
                        {0xFF00, 0xFF60},
                        {0x1F300, 0x1FAFF},
                        {0x20000, 0x3FFFD}})
             ? 2
             : 1;
}

std::string shell_word(const std::string& word) {
  constexpr std::string_view safe =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  if (!word.empty() && word.find_first_not_of(safe) == std::string::npos) return word;
  const bool needs_escapes = printable(word) != word;
  std::string quoted = needs_escapes ? "$'" : "'";
  for (const char c : word) {
    if (needs_escapes && safe.find(c) == std::string_view::npos) {
      quoted += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    } else {
      quoted += c == '\'' ? R"('\'')" : std::string(1, c);
    }
  }
  return quoted + "'";
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  for_each_character(text, [&](utf::code_point point, std::string_view bytes) {
    if (!utf::is_valid_codepoint(point)) {
      result += "\uFFFD";
    } else if (point == '\n' || point == '\t') {
      result += ' ';
    } else if (point < 0x20 ||
               (point >= 0x7F &&
                within(point,
                       {{0x7F, 0x9F}, {0x2028, 0x202E}, {0x2066, 0x2069}, {0xFFFE, 0xFFFF}}))) {
      result += fmt::format("\\u{:04x}", point);
    } else {
      result += bytes;
    }
  });
  return result;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  for_each_character(
      text, [&](utf::code_point point, std::string_view /*bytes*/) { width += width_of(point); });
  return width;
}

std::string shortened(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) return std::string(text);
  // The end stays too, since names often differ only there.
  const std::size_t tail_start = display_width(text) - (width - 1) / 2;
  std::string head;
  std::string tail;
  std::size_t column = 0;
  for_each_character(text, [&](utf::code_point point, std::string_view bytes) {
    if (column >= tail_start) tail += bytes;
    column += width_of(point);
    if (column <= width / 2) head += bytes;
  });
  return head + "…" + tail;
}

std::string escape_markup(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    result += std::string_view("<>&\"'").find(c) == std::string_view::npos
                  ? std::string(1, c)
                  : fmt::format("&#{};", static_cast<int>(c));
  }
  return result;
}

std::string escape_markdown(std::string_view text) {
  const std::string plain = printable(text);
  const auto is_word = [&](std::size_t i) {
    return i < plain.size() && std::isalnum(static_cast<unsigned char>(plain[i])) != 0;
  };
  std::string result;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const char c = plain[i];
    const bool starts_block = i == 0 && (c == '-' || c == '+' || c == '=') && !is_word(1);
    if (c == '<' || c == '>' || c == '&') {
      result += c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;";
    } else if (c == '@') {
      result += "@&#8203;";  // or a pull request comment would notify that user
    } else {
      const bool inside_word = c == '_' && is_word(i - 1) && is_word(i + 1);
      if (starts_block ||
          (std::string_view("\\`*_[]#|~!$").find(c) != std::string_view::npos && !inside_word)) {
        result += '\\';
      }
      result += c;
    }
  }
  return result;
}

std::string escape_csv(std::string_view text) {
  std::string field = printable(text);
  const std::size_t start = field.find_first_not_of(' ');
  if (start != std::string::npos && field.find_first_of("=+-@") == start) field.insert(0, "'");
  if (field.find_first_of(",;\"") == std::string::npos) return field;
  std::string quoted = "\"";
  for (const char c : field) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string shell_command(const std::vector<std::string>& words) {
  std::string command = "retrysim";
  for (const std::string& word : words) command += " " + shell_word(word);
  return command;
}

}  // namespace retrysim
