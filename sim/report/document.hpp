// What a report says, apart from how it looks. All strings here are plain text; each format
// escapes them in its own way.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace retrysim {

enum class Tone : std::uint8_t { plain, quiet, good, warning, bad };

struct Heading {
  std::string text;
  int level = 1;
};

struct Paragraph {
  std::string text;
  Tone tone = Tone::plain;
};

struct Cell {
  std::string text;
  Tone tone = Tone::plain;
  std::string margin{};    // "±3", for narrow pages
  std::string interval{};  // "12 to 17", for wide ones
};

struct Table {
  std::vector<std::string> header;  // may be empty
  std::vector<std::vector<Cell>> rows{};
  std::size_t text_columns = 1;  // those after them hold numbers
};

/// A sentence, and the command that shows it happening or mends it.
struct Note {
  std::string text;
  Tone tone = Tone::plain;
  std::string command{};
};

/// Lines whose spacing matters.
struct Listing {
  std::vector<Paragraph> lines;
  std::string folded_as{};  // if set, pages that can hide it behind this title do
};

/// Markup that is already escaped. Only HTML shows it.
struct Figure {
  std::string html;
};

using Block = std::variant<Heading, Paragraph, Table, Note, Listing, Figure>;
using Document = std::vector<Block>;

constexpr std::size_t terminal_columns = 100;

std::string terminal_text(const Document& document, bool colour);
std::string markdown_text(const Document& document);
/// One page that needs no network and no script.
std::string html_text(const Document& document, const std::string& title);

/// The columns that a table takes in a terminal.
std::size_t terminal_width(const Table& table);

Listing listing_of(const std::string& text, std::string folded_as = "");

inline void append(Document& document, Document more) {
  for (Block& block : more) document.push_back(std::move(block));
}

}  // namespace retrysim
