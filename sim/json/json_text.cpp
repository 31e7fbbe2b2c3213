#include "sim/json/json_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

namespace retrysim {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Follows the parser through the text, since its events carry no positions.
class Cursor {
 public:
  Cursor(std::string_view text, std::shared_ptr<const Origin> origin)
      : text_(text),
        offset_(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0),
        here_{std::move(origin), 1, 1} {}

  /// Moves past the token that the parser has just accepted, and returns it and its location.
  std::pair<Location, std::string_view> take_token() {
    skip_to_token(" \t\r\n,:");
    const Location start = here_;
    const std::string_view rest = text_.substr(offset_);
    std::size_t length = 1;
    if (rest.starts_with('"')) {
      while (length < rest.size() && rest[length] != '"') length += rest[length] == '\\' ? 2 : 1;
      ++length;
    } else if (rest.substr(0, 1).find_first_of("{}[]") != 0) {
      length = std::min(rest.size(), rest.find_first_not_of("0123456789+-.eEtruefalsn"));
    }
    move_to(offset_ + length);
    return {start, rest.substr(0, length)};
  }

  /// The text from the next character that is neither in `skipped` nor in a comment.
  std::string_view skip_to_token(std::string_view skipped) {
    while (true) {
      move_to(text_.find_first_not_of(skipped, offset_));
      const std::string_view rest = text_.substr(offset_);
      const std::size_t block_end =
          rest.starts_with("/*") ? rest.find("*/", 2) : std::string_view::npos;
      if (!rest.starts_with("//") && block_end == std::string_view::npos) return rest;
      move_to(rest.starts_with("//") ? text_.find_first_of("\r\n", offset_)
                                     : offset_ + block_end + 2);
    }
  }

  void move_to(std::size_t offset) {
    for (; offset_ < std::min(offset, text_.size()); ++offset_) {
      const char c = text_[offset_];
      if (c == '\n' || (c == '\r' && text_.substr(offset_ + 1, 1) != "\n")) {
        ++here_.line;
        here_.column = 1;
      } else if ((static_cast<unsigned char>(c) & 0xC0U) != 0x80) {
        ++here_.column;
      }
    }
  }

  [[nodiscard]] const Location& here() const { return here_; }

 private:
  std::string_view text_;
  std::size_t offset_;
  Location here_;
};

/// The fix for the slips that people make most, given the text at which the parser stopped.
std::string syntax_hint(std::string_view rest, bool after_comma, std::string_view parser_message) {
  if (rest.empty()) return "the text ends too soon; is a closing bracket missing?";
  if (after_comma && rest.find_first_of("}]") == 0) {
    return "JSON allows no comma before a closing bracket; remove it";
  }
  if (rest.starts_with('\'') || rest.starts_with("“") || rest.starts_with("”") ||
      rest.starts_with("‘")) {
    return "JSON needs straight double quotes (\") here";
  }
  if (rest.starts_with('#')) return "a comment begins with //, not #";
  if (rest.starts_with("\xC2\xA0")) return "this is a no-break space; replace it with a plain one";
  if (parser_message.find("UTF-8") != std::string_view::npos) {
    return "this text is not UTF-8; save the file as UTF-8";
  }
  const std::size_t detail = parser_message.find(" - ");
  std::string_view cause = parser_message.substr(
      detail != std::string_view::npos ? detail + 3 : parser_message.find("] ") + 2);
  cause = cause.substr(0, std::min<std::size_t>(cause.find("; last read"), 200));
  if (cause.starts_with("invalid literal")) {
    return "this is not JSON: keys and text, durations too, need double quotes, and true, false "
           "and null are lower case";
  }
  const bool misses_comma = !after_comma &&
                            (cause.ends_with("expected '}'") || cause.ends_with("expected ']'")) &&
                            rest.find_first_of("}]") != 0;
  return fmt::format("this is not JSON: {}{}", cause, misses_comma ? "; is a comma missing?" : "");
}

class TreeBuilder final : public nlohmann::json::json_sax_t {
 public:
  TreeBuilder(std::string_view text, const std::shared_ptr<const Origin>& origin,
              Mistakes& mistakes)
      : cursor_(text, origin), mistakes_(mistakes) {}

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add(Json::from_bool(value)); }
  bool number_integer(number_integer_t value) override {
    return add_number(static_cast<double>(value));
  }
  bool number_unsigned(number_unsigned_t value) override {
    return add_number(static_cast<double>(value));
  }
  bool number_float(number_float_t value, const string_t& /*text*/) override {
    return add_number(value);
  }
  bool string(string_t& value) override { return add(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Json::object()); }
  bool start_array(std::size_t /*size*/) override { return open(Json::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    key_where_ = cursor_.take_token().first;
    if (!open_.back().keys.insert(name).second) {
      mistakes_.add(key_where_, in_quotes(name) + " is given twice; keep one");
    }
    key_ = std::move(name);
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const bool after_comma = cursor_.skip_to_token(" \t\r\n:").starts_with(',');
    const std::string_view rest = cursor_.skip_to_token(" \t\r\n,:");
    return refuse(values_ == 0 && rest.empty() ? "this file is empty"
                                               : syntax_hint(rest, after_comma, error.what()));
  }

  Json root;

 private:
  struct Container {
    Json* value;
    std::set<std::string> keys;
  };

  bool refuse(std::string message) {
    mistakes_.add(cursor_.here(), std::move(message));
    return false;
  }

  bool add_number(double value) {
    Json json;
    json.type = Json::Type::number;
    json.number = value;
    return add(std::move(json));
  }

  bool add(Json value) {
    if (++values_ > max_values) {
      return refuse(fmt::format("a file may hold at most {} values", max_values));
    }
    auto [where, token] = cursor_.take_token();
    value.where = std::move(where);
    if (value.is_number()) value.text = token;
    if (!open_.empty() && open_.back().value->is_object()) {
      value.key = std::move(key_);
      value.key_where = key_where_;
    }
    last_ = open_.empty() ? &root : &open_.back().value->items.emplace_back();
    *last_ = std::move(value);
    return true;
  }

  bool open(Json container) {
    if (open_.size() == max_nesting) {
      return refuse(fmt::format("values may be nested at most {} deep", max_nesting));
    }
    if (!add(std::move(container))) return false;
    open_.push_back({last_, {}});
    return true;
  }

  bool close() {
    cursor_.take_token();
    open_.pop_back();
    return true;
  }

  Cursor cursor_;
  Mistakes& mistakes_;
  std::vector<Container> open_;
  Json* last_ = nullptr;
  std::string key_;
  Location key_where_;
  std::size_t values_ = 0;
};

void write_line(const Json& json, bool canonical, std::string& out) {
  if (json.is_null()) {
    out += "null";
  } else if (json.type == Json::Type::boolean) {
    out += json.number != 0 ? "true" : "false";
  } else if (json.is_number()) {
    out += canonical ? fmt::format("{}", json.number) : json.text;
  } else if (json.is_string()) {
    out += json_string(json.text);
  } else {
    std::vector<const Json*> items;
    for (const Json& item : json.items) items.push_back(&item);
    if (canonical && json.is_object()) {
      std::stable_sort(items.begin(), items.end(),
                       [](auto* a, auto* b) { return a->key < b->key; });
    }
    out += json.is_object() ? '{' : '[';
    for (const Json* item : items) {
      if (item != items.front()) out += ", ";
      if (json.is_object()) out += json_string(item->key) + ": ";
      write_line(*item, canonical, out);
    }
    out += json.is_object() ? '}' : ']';
  }
}

void write_pretty(const Json& json, std::size_t indent, std::string& out) {
  const std::size_t column = out.size() - (out.rfind('\n') + 1);
  if (json.items.empty() ||
      (indent > 0 && json.size() < 50 && column + compact_json(json).size() < 100)) {
    write_line(json, false, out);
    return;
  }
  out += json.is_object() ? '{' : '[';
  for (const Json& item : json.items) {
    out += (&item == json.items.data() ? "\n" : ",\n") + std::string(indent + 2, ' ');
    if (json.is_object()) out += json_string(item.key) + ": ";
    write_pretty(item, indent + 2, out);
  }
  out += "\n" + std::string(indent, ' ') + (json.is_object() ? '}' : ']');
}

}  // namespace

Json parse_json(std::string_view text, const std::shared_ptr<const Origin>& origin,
                Mistakes& mistakes) {
  // The parser would stop at a NUL without a word.
  if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos) {
    Cursor cursor(text, origin);
    cursor.move_to(nul);
    throw_mistake(cursor.here(),
                  "this file has NUL bytes, as UTF-16 and binary files do; save it as UTF-8");
  }
  TreeBuilder builder(text, origin, mistakes);
  if (!nlohmann::json::sax_parse(text, &builder, nlohmann::json::input_format_t::json, true,
                                 true)) {
    mistakes.throw_if_any();
  }
  return std::move(builder.root);
}

Json parse_json(std::string_view text, const std::string& name) {
  Mistakes mistakes;
  Json json = parse_json(text, std::make_shared<const Origin>(Origin{name}), mistakes);
  mistakes.throw_if_any();
  return json;
}

std::string json_string(const std::string& text) {
  // Logs call this millions of times, and a dump costs several allocations.
  const bool is_plain = std::all_of(text.begin(), text.end(), [](char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
  });
  return is_plain
             ? '"' + text + '"'
             : nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string compact_json(const Json& json) {
  std::string out;
  write_line(json, false, out);
  return out;
}

std::string canonical_json(const Json& json) {
  std::string out;
  write_line(json, true, out);
  return out;
}

std::string pretty_json(const Json& json) {
  std::string out;
  write_pretty(json, 0, out);
  return out + "\n";
}

}  // namespace retrysim
