#include <algorithm>
#include <array>
#include <sstream>

#include "sim/report/document.hpp"
#include "sim/report/escape.hpp"

namespace retrysim {
namespace {

constexpr std::size_t column_gap = 2;

std::vector<std::size_t> column_widths(const Table& table) {
  std::vector<std::size_t> widths;
  const auto fit = [&](std::size_t column, const std::string& text) {
    widths.resize(std::max(widths.size(), column + 1));
    widths[column] = std::max(widths[column], display_width(printable(text)));
  };
  for (std::size_t column = 0; column < table.header.size(); ++column) {
    fit(column, table.header[column]);
  }
  for (const auto& row : table.rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      fit(column, row[column].text);
      fit(column, row[column].margin);
    }
  }
  return widths;
}

class TerminalWriter {
 public:
  explicit TerminalWriter(bool colour) : colour_(colour) {}

  void operator()(const Heading& heading) {
    separate(Kind::heading);
    line(styled(printable(heading.text), "1"));
  }

  void operator()(const Paragraph& paragraph) {
    separate(Kind::paragraph);
    wrap(paragraph.text, paragraph.tone, "", "");
  }

  void operator()(const Note& note) {
    separate(Kind::note);
    wrap(note.text, note.tone, note.tone == Tone::bad || note.tone == Tone::warning ? "! " : "- ",
         "  ");
    if (!note.command.empty()) line("    " + toned(printable(note.command), Tone::quiet));
  }

  void operator()(const Listing& listing) {
    separate(Kind::other);
    for (const Paragraph& item : listing.lines) line(toned(printable(item.text), item.tone));
  }

  void operator()(const Table& table) {
    separate(Kind::other);
    const std::vector<std::size_t> widths = column_widths(table);
    std::vector<Cell> header;
    for (const std::string& title : table.header) header.push_back({title, Tone::quiet});
    if (!header.empty()) write_row(header, widths, table.text_columns);
    for (const auto& row : table.rows) {
      write_row(row, widths, table.text_columns);
      if (std::all_of(row.begin(), row.end(),
                      [](const Cell& cell) { return cell.margin.empty(); })) {
        continue;
      }
      std::vector<Cell> margins;
      for (const Cell& cell : row) margins.push_back({cell.margin, Tone::quiet});
      write_row(margins, widths, table.text_columns);
    }
  }

  void operator()(const Figure& /*figure*/) {}

  std::string text;

 private:
  enum class Kind : std::uint8_t { nothing, heading, paragraph, note, other };

  void separate(Kind next) {
    const bool runs_on =
        (next == Kind::note && (last_ == Kind::note || last_ == Kind::heading)) ||
        (next == Kind::paragraph && (last_ == Kind::heading || last_ == Kind::paragraph));
    if (last_ != Kind::nothing && !runs_on) text += '\n';
    last_ = next;
  }

  [[nodiscard]] std::string styled(const std::string& content, std::string_view code) const {
    return colour_ && !code.empty() && !content.empty()
               ? "\x1b[" + std::string(code) + "m" + content + "\x1b[0m"
               : content;
  }

  [[nodiscard]] std::string toned(const std::string& content, Tone tone) const {
    constexpr std::array<std::string_view, 5> codes{"", "2", "32", "33", "1;31"};
    return styled(content, codes[static_cast<std::size_t>(tone)]);
  }

  void line(std::string content) {
    content.erase(content.find_last_not_of(' ') + 1);
    // GitHub Actions obeys a line of output that starts with two colons.
    const std::size_t start = content.find_first_not_of(' ');
    if (start != std::string::npos && content.compare(start, 2, "::") == 0) {
      content.insert(start, "\\");
    }
    text += content + '\n';
  }

  void wrap(const std::string& content, Tone tone, std::string prefix, const std::string& indent) {
    std::istringstream words(printable(content));
    std::string current;
    for (std::string word; words >> word;) {
      if (!current.empty() &&
          display_width(prefix + current) + 1 + display_width(word) > terminal_columns) {
        line(toned(prefix + current, tone));
        prefix = indent;
        current.clear();
      }
      current += (current.empty() ? "" : " ") + word;
    }
    line(toned(prefix + current, tone));
  }

  void write_row(const std::vector<Cell>& cells, const std::vector<std::size_t>& widths,
                 std::size_t text_columns) {
    std::string content;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::string cell = printable(cells[column].text);
      const std::string padding(widths[column] - display_width(cell), ' ');
      content += column < text_columns ? toned(cell, cells[column].tone) + padding
                                       : padding + toned(cell, cells[column].tone);
      content.append(column_gap, ' ');
    }
    line(content);
  }

  bool colour_;
  Kind last_ = Kind::nothing;
};

}  // namespace

std::size_t terminal_width(const Table& table) {
  std::size_t total = 0;
  for (const std::size_t width : column_widths(table)) {
    total += (total > 0 ? column_gap : 0) + width;
  }
  return total;
}

std::string terminal_text(const Document& document, bool colour) {
  TerminalWriter writer(colour);
  for (const Block& block : document) std::visit(writer, block);
  return std::move(writer.text);
}

Listing listing_of(const std::string& text, std::string folded_as) {
  Listing listing{.lines = {}, .folded_as = std::move(folded_as)};
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) listing.lines.push_back({line});
  return listing;
}

}  // namespace retrysim
