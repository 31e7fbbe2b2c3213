#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "sim/input/import/syntax.hpp"
#include "sim/json/json_text.hpp"

namespace retrysim::importing {
namespace {

/// Builds from events, because yaml-cpp's own tree shares aliased nodes and so hides their size.
class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::shared_ptr<const Origin> origin) : origin_(std::move(origin)) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (documents.size() == max_documents) {
      refuse(mark, fmt::format("this is not YAML, or has more than {} documents", max_documents));
    }
    anchors_.clear();
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(begin({}, mark), anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    add(begin(value, mark), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) refuse(mark, "this alias is inside the value that it names");
    charge(found->second, open_.size(), at(mark));
    add(found->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({begin(Json::array(), mark), anchor});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({begin(Json::object(), mark), anchor});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  [[noreturn]] void refuse(const YAML::Mark& mark, const std::string& message) const {
    throw_mistake(at(mark), message);
  }

  std::vector<Json> documents;

 private:
  struct Container {
    Json value;
    YAML::anchor_t anchor;
    std::optional<Json> key{};  // whose value comes next
    std::set<std::string> keys{};
    std::vector<Json> merged{};
  };

  [[nodiscard]] Location at(const YAML::Mark& mark) const {
    return {origin_, static_cast<std::uint32_t>(mark.line + 1),
            static_cast<std::uint32_t>(mark.column + 1)};
  }

  static void check_depth(std::size_t depth, const Location& where) {
    if (depth > max_nesting) {
      throw_mistake(where, fmt::format("values may be nested at most {} deep", max_nesting));
    }
  }

  Json begin(Json value, const YAML::Mark& mark) {
    value.where = at(mark);
    check_depth(open_.size(), value.where);
    if (++values_ > max_values) {
      refuse(mark, fmt::format("a file may hold at most {} values", max_values));
    }
    return value;
  }

  /// Counts a copy of `value` before it is made.
  void charge(const Json& value, std::size_t depth, const Location& where) {
    check_depth(depth, where);
    copied_bytes_ += value.text.size() + value.key.size();
    if (++copied_values_ > max_aliased_values || copied_bytes_ > max_aliased_bytes) {
      throw_mistake(where, fmt::format("anchors and aliases may expand to at most {} values and {} "
                                       "MB; import a file with only the part that you need",
                                       max_aliased_values, max_aliased_bytes >> 20U));
    }
    for (const Json& item : value.items) charge(item, depth + 1, where);
  }

  void close() {
    Container done = std::move(open_.back());
    open_.pop_back();
    for (Json& source : done.merged) {
      if (!source.is_object()) throw_mistake(source.where, R"("<<" can merge only mappings)");
      for (Json& member : source.items) {
        if (done.keys.insert(member.key).second) done.value.items.push_back(std::move(member));
      }
    }
    add(std::move(done.value), done.anchor);
  }

  void add(Json value, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      charge(value, 0, value.where);
      anchors_[anchor] = value;
    }
    if (open_.empty()) {
      documents.push_back(std::move(value));
    } else if (open_.back().value.is_array()) {
      open_.back().value.items.push_back(std::move(value));
    } else {
      add_to_mapping(open_.back(), std::move(value));
    }
  }

  static void add_to_mapping(Container& mapping, Json value) {
    if (!mapping.key) {
      if (value.is_object() || value.is_array()) {
        throw_mistake(value.where, "a key must be text; if this is a template, render it first");
      }
      mapping.key = std::move(value);
      return;
    }
    const Json key = std::move(*mapping.key);
    mapping.key.reset();
    if (key.text == "<<") {
      for (Json& source : value.is_array() ? std::move(value.items) : std::vector{value}) {
        mapping.merged.push_back(std::move(source));
      }
      return;
    }
    if (!mapping.keys.insert(key.text).second) {
      throw_mistake(key.where, in_quotes(key.text) + " is given twice; keep one");
    }
    value.key = key.text;
    value.key_where = key.where;
    mapping.value.items.push_back(std::move(value));
  }

  std::shared_ptr<const Origin> origin_;
  std::vector<Container> open_;
  std::map<YAML::anchor_t, Json> anchors_;
  std::size_t values_ = 0;
  std::size_t copied_values_ = 0;
  std::size_t copied_bytes_ = 0;
};

}  // namespace

std::vector<Json> parse_yaml(std::string_view text, const std::shared_ptr<const Origin>& origin) {
  std::istringstream stream{std::string(text)};
  TreeBuilder builder(origin);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    const bool is_template = text.find("{{") != std::string_view::npos;
    builder.refuse(error.mark,
                   fmt::format("this is not YAML: {}; {}", error.msg.substr(0, 200),
                               is_template ? "if it is a template, render it first"
                                           : "check its quotes, and indent with spaces"));
  }
  return std::move(builder.documents);
}

}  // namespace retrysim::importing
