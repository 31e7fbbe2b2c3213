#include "sim/report/document.hpp"
#include "sim/report/escape.hpp"

namespace retrysim {
namespace {

/// Longer than any run of backticks in `content`.
std::string fence_for(const std::string& content, std::size_t at_least) {
  std::string fence(at_least, '`');
  while (content.find(fence) != std::string::npos) fence += fence;
  return fence;
}

std::string toned(const std::string& text, Tone tone) {
  return tone == Tone::bad && !text.empty() ? "**" + escape_markdown(text) + "**"
                                            : escape_markdown(text);
}

struct MarkdownWriter {
  std::string operator()(const Heading& heading) const {
    return std::string(static_cast<std::size_t>(heading.level) + 1, '#') + " " +
           escape_markdown(heading.text) + "\n";
  }

  std::string operator()(const Paragraph& paragraph) const {
    return toned(paragraph.text, paragraph.tone) + "\n";
  }

  std::string operator()(const Note& note) const {
    const std::string sentence = "- " + toned(note.text, note.tone);
    if (note.command.empty()) return sentence + "\n";
    const std::string fence = fence_for(note.command, 1);
    return sentence + "\\\n  " + fence + printable(note.command) + fence + "\n";
  }

  std::string operator()(const Listing& listing) const {
    std::string content;
    for (const Paragraph& line : listing.lines) content += printable(line.text) + "\n";
    const std::string fence = fence_for(content, 3);
    return fence + "text\n" + content + fence + "\n";
  }

  std::string operator()(const Table& table) const {
    const std::size_t columns = table.rows.empty() ? table.header.size() : table.rows[0].size();
    std::string text = "|";
    std::string rule = "|";
    for (std::size_t column = 0; column < columns; ++column) {
      text += " " + (table.header.empty() ? "" : escape_markdown(table.header[column])) + " |";
      rule += column < table.text_columns ? "---|" : "---:|";
    }
    text += "\n" + rule + "\n";
    for (const auto& row : table.rows) {
      text += "|";
      for (const Cell& cell : row) {
        text += " " + toned(cell.text, cell.tone) +
                (cell.interval.empty() ? "" : " (" + escape_markdown(cell.interval) + ")") + " |";
      }
      text += "\n";
    }
    return text;
  }

  std::string operator()(const Figure& /*figure*/) const { return ""; }
};

}  // namespace

std::string markdown_text(const Document& document) {
  std::string text;
  bool in_list = false;
  for (const Block& block : document) {
    const bool is_note = std::holds_alternative<Note>(block);
    if (!text.empty() && (!is_note || !in_list)) text += "\n";
    text += std::visit(MarkdownWriter{}, block);
    in_list = is_note;
  }
  return text;
}

}  // namespace retrysim
