#include "sim/cli/job.hpp"
#include "sim/engine/errors.hpp"
#include "sim/input/built_ins.hpp"
#include "sim/json/json_text.hpp"
#include "sim/report/escape.hpp"

namespace retrysim::cli {
namespace {

Json entries(std::span<const BuiltIn> built_ins) {
  Json list = Json::array();
  for (const BuiltIn& built_in : built_ins) {
    const std::string name(built_in.name);
    list.items.push_back(Json::object(
        {{"name", name}, {"description", parse_json(built_in.text, name)["description"]}}));
  }
  return list;
}

/// Those of a scenario that has one of everything.
Json metric_entries(Loader& loader) {
  const Study sample = loader.parse_study(R"({"dependencies": {"NAME": {}},
      "workflows": [{"name": "NAME", "calls": [{"to": "NAME", "name": "NAME", "turn": 1, "write": true}]}]})");
  Json list = Json::array();
  for (Metric metric : metrics_of(*sample.scenario)) {
    if (metric.section == "turns") metric.owner = "N";
    const char* direction = metric.worse == Worse::higher  ? ", higher is worse"
                            : metric.worse == Worse::lower ? ", lower is worse"
                                                           : "";
    list.items.push_back(Json::object(
        {{"name", metric.name()},
         {"description",
          std::string(metric.is_per_run() ? "for each run" : "over all runs") + direction}}));
  }
  return list;
}

ExitCode list(Job& job) {
  const std::vector<std::string> kinds{"scenarios", "policies", "metrics"};
  const std::string wanted = job.arguments.operands.empty() ? "" : job.arguments.operands[0];
  Json lists = Json::object();
  if (wanted.empty() || wanted == "scenarios") {
    lists.set("scenarios", entries(built_in_scenarios()));
  }
  if (wanted.empty() || wanted == "policies") lists.set("policies", entries(built_in_policies()));
  if (wanted == "metrics") lists.set("metrics", metric_entries(job.loader));
  if (lists.items.empty()) {
    throw InputError("retrysim list: cannot list " + in_quotes(wanted) + suggest(wanted, kinds));
  }
  if (job.format() == "json") {
    job.print(lists);
    return fine;
  }
  Document document;
  for (const Json& kind : lists.items) {
    std::size_t name_width = 0;
    for (const Json& entry : kind.items) {
      name_width = std::max(name_width, entry["name"].text.size());
    }
    Table table{.header = {kind.key, ""}, .text_columns = 2};
    for (const Json& entry : kind.items) {
      const std::string& description = entry["description"].text;
      const std::size_t sentence_end = description.find(". ");
      const std::string first_sentence = description.substr(
          0, sentence_end == std::string::npos ? sentence_end : sentence_end + 1);
      table.rows.push_back({{entry["name"].text},
                            {job.medium() == Medium::terminal
                                 ? shortened(first_sentence, terminal_columns - name_width - 2)
                                 : description}});
    }
    document.emplace_back(std::move(table));
  }
  job.print(document);
  return fine;
}

Command describe() {
  return {.name = "list",
          .operands = "[scenarios|policies|metrics]",
          .summary = "List the built-in scenarios and policies, or the metrics.",
          .details = "`retrysim show NAME` prints one of them.",
          .examples = {"retrysim list", "retrysim list metrics"},
          .flags = {},
          .formats = {"text", "json", "markdown"},
          .run = list};
}

const Registration registration(90, describe);

}  // namespace
}  // namespace retrysim::cli
