#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "sim/report/document.hpp"
#include "sim/report/escape.hpp"

namespace retrysim {
namespace {

// The series colours are Okabe and Ito's, which people with any common colour blindness can tell
// apart.
constexpr std::string_view style = R"(
:root{color-scheme:light dark;--ink:#1c2127;--quiet:#5a6470;--paper:#fff;--panel:#f3f5f7;--rule:#dce1e6;
--good:#00694b;--warning:#8a5200;--bad:#b23a00;--c0:#0072b2;--c1:#d55e00;--c2:#cc79a7;--c3:#009e73;--c4:#e69f00;--c5:#333;--c6:#8c96a0}
@media screen and (prefers-color-scheme:dark){:root{--ink:#e6e9ed;--quiet:#a0aab5;--paper:#14181d;--panel:#1f252c;--rule:#343c46;
--good:#4fd1a5;--warning:#f0b84a;--bad:#ff8f5a;--c0:#56b4e9;--c1:#f0793a;--c3:#1fbf92;--c4:#f0e442;--c5:#eee}}
*{box-sizing:border-box}
body{margin:0 auto;max-width:66rem;padding:1rem;font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);overflow-wrap:anywhere}
h1{font-size:1.6rem;margin:1.6rem 0 .3rem}h2{font-size:1.1rem;margin:1.8rem 0 .5rem}p{margin:.4rem 0}
.quiet{color:var(--quiet)}.good{color:var(--good)}.warning{color:var(--warning)}.bad{color:var(--bad);font-weight:600}
.note{margin:.45rem 0;padding-left:.7rem;border-left:3px solid}.note.plain,.note.quiet{border-color:var(--rule)}
code,pre{font:12.5px/1.45 ui-monospace,monospace}.note code{display:block;color:var(--quiet);font-weight:400}
pre{padding:.7rem;background:var(--panel);overflow-x:auto;border-radius:4px}summary{cursor:pointer}
.scroll{overflow-x:auto;margin:1rem 0}table{border-collapse:collapse;font-variant-numeric:tabular-nums;font-size:14px}
th,td{padding:.3rem .55rem;text-align:left;vertical-align:top;white-space:nowrap;border-bottom:1px solid var(--rule)}
th{color:var(--quiet)}.number{text-align:right}td small{display:block;color:var(--quiet);font-weight:400;font-size:11px;white-space:normal;overflow-wrap:normal}
.figures{display:grid;gap:1.2rem 2rem;margin:1rem 0;grid-template-columns:repeat(auto-fill,minmax(min(100%,22rem),1fr))}
figure{margin:0;break-inside:avoid}figcaption{font-weight:600}figcaption small{margin-left:.6rem;font-weight:400;color:var(--quiet)}
figure>svg{display:block;width:100%;height:auto}text{font-size:13px;fill:var(--ink);pointer-events:none}
.tick{fill:var(--quiet);font-size:12.5px}.middle{text-anchor:middle}.end{text-anchor:end}.flag{fill:var(--bad);stroke:var(--paper);stroke-width:3;paint-order:stroke;font-weight:600;font-size:12.5px}.inside{fill:#000;font-size:12.5px}
.grid{stroke:var(--rule)}.shade{fill:var(--quiet);opacity:.16}.probe{fill:var(--ink);opacity:0}.probe:hover{opacity:.12}
.line{fill:none;stroke:currentColor;stroke-width:2;stroke-linejoin:round}.fill{fill:currentColor;stroke:var(--paper)}
.hollow{fill:var(--paper);stroke:currentColor;stroke-width:1.5}
.c0{color:var(--c0)}.c1{color:var(--c1)}.c2{color:var(--c2)}.c3{color:var(--c3)}.c4{color:var(--c4)}.c5{color:var(--c5)}.c6{color:var(--c6)}
.d1{stroke-dasharray:7 3}.d2{stroke-dasharray:2 2}.d4{stroke-dasharray:8 2 2 2}
.fine{fill:#56b4e9}.error{fill:#f0793a}.cut{fill:#f0d442}.open{fill:#cc79a7}.work{fill:#a9b2bc}.wait{fill:var(--quiet);color:var(--quiet)}.line.wait{stroke-width:4}
.fine,.error,.cut,.open,.work{stroke:var(--paper);stroke-width:.6}
.commit{fill:var(--paper);stroke:var(--ink);stroke-width:1.5}.duplicate{fill:#d55e00;stroke:var(--ink);stroke-width:1.5}
.legend{display:flex;flex-wrap:wrap;gap:0 .9rem;margin:.2rem 0 0;padding:0;list-style:none;font-size:13px}
.legend svg{width:26px;height:14px;margin-right:.25rem;vertical-align:-2px}
@media print{body{max-width:none;font-size:11px}.scroll,pre{overflow:visible;white-space:pre-wrap}table{font-size:10px}
th,td{white-space:normal;overflow-wrap:normal;padding:.2rem .3rem}td small{font-size:8px}.figures{grid-template-columns:1fr 1fr}h1,h2{break-after:avoid}}
)";

std::string_view class_of(Tone tone) {
  constexpr std::array<std::string_view, 5> classes{"plain", "quiet", "good", "warning", "bad"};
  return classes[static_cast<std::size_t>(tone)];
}

struct HtmlWriter {
  std::string operator()(const Heading& heading) const {
    return fmt::format("<h{0}>{1}</h{0}>", heading.level, escape_markup(heading.text));
  }
  std::string operator()(const Paragraph& paragraph) const {
    return fmt::format(R"(<p class="{}">{}</p>)", class_of(paragraph.tone),
                       escape_markup(paragraph.text));
  }
  std::string operator()(const Figure& figure) const { return figure.html; }

  std::string operator()(const Note& note) const {
    return fmt::format(
        R"(<p class="note {}">{}{}</p>)", class_of(note.tone), escape_markup(note.text),
        note.command.empty() ? "" : "<code>" + escape_markup(note.command) + "</code>");
  }

  std::string operator()(const Listing& listing) const {
    std::string html = "<pre>";
    for (const Paragraph& line : listing.lines) {
      html +=
          (line.tone == Tone::plain ? escape_markup(line.text)
                                    : fmt::format(R"(<span class="{}">{}</span>)",
                                                  class_of(line.tone), escape_markup(line.text))) +
          "\n";
    }
    html += "</pre>";
    return listing.folded_as.empty() ? html
                                     : fmt::format("<details><summary>{}</summary>{}</details>",
                                                   escape_markup(listing.folded_as), html);
  }

  std::string operator()(const Table& table) const {
    const auto alignment = [&](std::size_t column) {
      return column < table.text_columns ? "" : " number";
    };
    std::string html = R"(<div class="scroll"><table><thead><tr>)";
    for (std::size_t column = 0; column < table.header.size(); ++column) {
      html += fmt::format(R"(<th class="{}">{}</th>)", alignment(column),
                          escape_markup(table.header[column]));
    }
    html += "</tr></thead><tbody>";
    for (const auto& row : table.rows) {
      html += "<tr>";
      for (std::size_t column = 0; column < row.size(); ++column) {
        const Cell& cell = row[column];
        html += fmt::format(
            R"(<td class="{}{}">{}{}</td>)", class_of(cell.tone), alignment(column),
            escape_markup(cell.text),
            cell.interval.empty() ? "" : "<small>" + escape_markup(cell.interval) + "</small>");
      }
      html += "</tr>\n";
    }
    return html + "</tbody></table></div>";
  }
};

}  // namespace

std::string html_text(const Document& document, const std::string& title) {
  std::string html = fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{}</title>
<style>{}</style></head><body>
)",
                                 escape_markup(title), style);
  bool in_figures = false;
  for (const Block& block : document) {
    const bool is_figure = std::holds_alternative<Figure>(block);
    if (is_figure != in_figures) html += is_figure ? R"(<div class="figures">)" : "</div>";
    in_figures = is_figure;
    html += std::visit(HtmlWriter{}, block) + "\n";
  }
  return html + (in_figures ? "</div>" : "") + "</body></html>\n";
}

}  // namespace retrysim
