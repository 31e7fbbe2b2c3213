// The reports of `test`.
#pragma once

#include <string>
#include <vector>

#include "sim/analysis/verdict.hpp"
#include "sim/json/json.hpp"
#include "sim/report/document.hpp"

namespace retrysim {

/// One reason why a case failed.
struct Problem {
  std::string text;
  std::string command;  // that replays or mends it
  std::string file{};   // empty if it has no place in a file
  std::uint32_t line = 0;
};

/// A case, or a baseline entry that no longer has one, in words.
struct CaseReport {
  std::string scenario;
  std::string policy;
  std::size_t checks = 0;
  std::vector<Problem> problems{};
  std::vector<std::string> remarks{};  // improvements, and changes that did no harm
  std::vector<std::string> doubts{};
};

/// "at most 10000", "3", "between 1 and 2".
std::string expectation_text(const Expectation& expectation);
/// "attempts: expected at most 3, observed 5 (seed 1, run 7)".
std::string failed_check_text(const Check& check, const Summary& summary);

/// `update_command` records the baseline again.
std::vector<CaseReport> case_reports(const SuiteVerdict& suite, const std::string& update_command);

Document suite_document(const std::vector<CaseReport>& reports,
                        const std::vector<Summary>& summaries);
Json checks_json(const std::vector<Check>& checks);
Json suite_json(const SuiteVerdict& suite, const std::vector<CaseReport>& reports,
                const std::vector<Summary>& summaries);
std::string junit_xml(const std::vector<CaseReport>& reports);
/// Workflow commands that mark each problem at its line.
std::string github_annotations(const std::vector<CaseReport>& reports);

}  // namespace retrysim
