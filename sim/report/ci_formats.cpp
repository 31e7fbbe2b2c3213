// The results of `test` as CI systems read them.
#include <fmt/core.h>

#include <algorithm>

#include "sim/report/escape.hpp"
#include "sim/report/suite_report.hpp"

namespace retrysim {
namespace {

using Reports = std::vector<CaseReport>::const_iterator;

/// Times are 0, since the same input must give the same bytes.
std::string totals(Reports first, Reports last) {
  return fmt::format(R"(tests="{}" failures="{}" errors="0" time="0")", last - first,
                     std::count_if(first, last, [](const CaseReport& report) {
                       return !report.problems.empty();
                     }));
}

std::string test_case(const CaseReport& report) {
  // GitLab keeps only the first of equal names, so the name holds the scenario too.
  const std::string start =
      fmt::format(R"(    <testcase classname="{0}" name="{0} under {1}" time="0")",
                  escape_markup(report.scenario), escape_markup(report.policy));
  if (report.problems.empty()) return start + "/>\n";
  std::string details;
  for (const Problem& problem : report.problems) {
    details += escape_markup(problem.text) + "\n  " + escape_markup(problem.command) + "\n";
  }
  return fmt::format("{}>\n      <failure message=\"{}\">{}</failure>\n    </testcase>\n", start,
                     escape_markup(report.problems[0].text), details);
}

std::string escape_annotation(const std::string& text, std::string_view special) {
  std::string result;
  for (const char c : printable(text)) {
    result += special.find(c) != std::string_view::npos
                  ? fmt::format("%{:02X}", static_cast<int>(c))
                  : std::string(1, c);
  }
  return result;
}

}  // namespace

std::string junit_xml(const std::vector<CaseReport>& reports) {
  std::string xml =
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"retrysim\" {}>\n",
                  totals(reports.begin(), reports.end()));
  for (auto first = reports.begin(); first != reports.end();) {
    const auto last = std::find_if(first, reports.end(), [&](const CaseReport& report) {
      return report.scenario != first->scenario;
    });
    xml += fmt::format("  <testsuite name=\"{}\" {} skipped=\"0\">\n",
                       escape_markup(first->scenario), totals(first, last));
    for (; first != last; ++first) xml += test_case(*first);
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

std::string github_annotations(const std::vector<CaseReport>& reports) {
  std::string text;
  for (const CaseReport& report : reports) {
    for (const Problem& problem : report.problems) {
      const bool in_a_file = !problem.file.empty() && !problem.file.starts_with("built-in ");
      const std::string place =
          in_a_file ? fmt::format("file={},line={},", escape_annotation(problem.file, "%:,"),
                                  std::max(problem.line, 1U))
                    : "";
      text += fmt::format("::error {}title={}::{}%0A{}\n", place,
                          escape_annotation(report.scenario + " under " + report.policy, "%:,"),
                          escape_annotation(problem.text, "%"),
                          escape_annotation(problem.command, "%"));
    }
  }
  return text;
}

}  // namespace retrysim
