#include "sim/input/import/json_stream.hpp"

#include <fmt/core.h>

#include <iterator>
#include <nlohmann/json.hpp>

#include "sim/json/json_text.hpp"

namespace retrysim::importing {
namespace {

struct Cursor {
  const NextBlock& next;
  const char* at = nullptr;
  const char* end = nullptr;
  std::uint32_t line = 1;
  std::uint32_t column = 0;  // of the last character taken

  bool at_end() {
    if (at != end) return false;
    const std::string_view block = next();
    at = block.data();
    end = at + block.size();
    return block.empty();
  }

  void advance() {
    ++column;
    if (*at++ != '\n') return;
    ++line;
    column = 0;
  }
};

/// All copies share one cursor, so each top-level value is read from where the last one ended.
struct Characters {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char& operator*() const { return *cursor->at; }
  Characters& operator++() {
    cursor->advance();
    return *this;
  }
  bool operator==(const Characters& /*end*/) const { return cursor->at_end(); }

  Cursor* cursor;
};

class PathTracker final : public nlohmann::json::json_sax_t {
 public:
  PathTracker(const Cursor& cursor, const std::string& name, JsonVisitor& visitor)
      : cursor_(cursor), visitor_(visitor), origin_(std::make_shared<const Origin>(Origin{name})) {}

  void begin_value() { first_ = last_good_ = {cursor_.line, cursor_.column + 1}; }

  bool null() override { return scalar(Json::Type::null, 0, ""); }
  bool boolean(bool value) override { return scalar(Json::Type::boolean, value ? 1 : 0, ""); }
  bool number_integer(number_integer_t value) override {
    return scalar(Json::Type::number, static_cast<double>(value), std::to_string(value));
  }
  bool number_unsigned(number_unsigned_t value) override {
    return scalar(Json::Type::number, static_cast<double>(value), std::to_string(value));
  }
  bool number_float(number_float_t value, const string_t& text) override {
    return scalar(Json::Type::number, value, text);
  }
  bool string(string_t& value) override { return scalar(Json::Type::string, 0, value); }
  bool binary(binary_t& /*value*/) override { return false; }

  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override {
    open();
    if (open_.size() > 1) path_ += "[]";
    return true;
  }
  bool key(string_t& name) override {
    last_good_ = here();
    path_.resize(open_.back().path_length);
    if (!path_.empty()) path_ += '.';
    path_ += name.empty() ? "?" : name;
    return true;
  }
  bool end_object() override {
    const Place began = close();
    visitor_.object_ended(path_, location(began));
    return true;
  }
  bool end_array() override {
    close();
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    // The parser's own message quotes the text, which may hold a secret.
    const std::string_view cause = error.what();
    const char* problem = cause.find("UTF-8") != std::string_view::npos
                              ? "is not UTF-8; save the file as UTF-8"
                          : cause.find("unexpected end of input") != std::string_view::npos
                              ? "is cut short; complete it or remove it"
                              : "is not JSON from here on; mend it or remove it";
    throw_mistake(location(last_good_),
                  fmt::format("the record that begins on line {} {}", first_.line, problem));
  }

 private:
  struct Place {
    std::uint32_t line;
    std::uint32_t column;
  };
  struct Container {
    std::size_t path_length;
    Place began;
  };

  [[nodiscard]] Place here() const { return {cursor_.line, cursor_.column}; }
  [[nodiscard]] Location location(Place place) const { return {origin_, place.line, place.column}; }

  bool scalar(Json::Type type, double number, std::string_view text) {
    if (open_.empty()) {
      throw_mistake(location(first_), "each record must be an object in { }; remove this one");
    }
    // A number ends only at the character after it, which may be on the next line.
    if (type != Json::Type::number) last_good_ = here();
    value_.type = type;
    value_.number = number;
    value_.text = text;
    visitor_.scalar(path_, value_);
    return true;
  }

  bool open() {
    last_good_ = here();
    if (open_.size() == max_nesting) {
      throw_mistake(location(here()),
                    fmt::format("values may be nested at most {} deep", max_nesting));
    }
    open_.push_back({path_.size(), here()});
    return true;
  }

  Place close() {
    last_good_ = here();
    const Container done = open_.back();
    open_.pop_back();
    path_.resize(done.path_length);
    return done.began;
  }

  const Cursor& cursor_;
  JsonVisitor& visitor_;
  std::shared_ptr<const Origin> origin_;
  std::vector<Container> open_;
  std::string path_;
  Json value_;
  Place first_{};
  Place last_good_{};
};

}  // namespace

void stream_json(const NextBlock& next, const std::string& name, JsonVisitor& visitor) {
  Cursor cursor{next};
  PathTracker tracker(cursor, name, visitor);
  while (!cursor.at_end()) {
    if (std::string_view(" \t\r\n").find(*cursor.at) != std::string_view::npos) {
      cursor.advance();
      continue;
    }
    tracker.begin_value();
    nlohmann::json::sax_parse(Characters{&cursor}, Characters{&cursor}, &tracker,
                              nlohmann::json::input_format_t::json, false);
  }
}

}  // namespace retrysim::importing
