#include <fmt/core.h>

#include <array>
#include <filesystem>

#include "sim/cli/job.hpp"
#include "sim/engine/errors.hpp"

namespace retrysim::cli {
namespace {

namespace fs = std::filesystem;

struct StarterFile {
  const char* path;
  const char* text;
};

constexpr std::array starter_files{StarterFile{"policy.json", R"({
  "description": "Change this to match your client. `retrysim show policy.json` prints its waits.",
  "max_attempts": 4, // the first try counts
  "timeout": "3s", // for each attempt
  "deadline": "10s", // for the whole call
  "retry_on": ["timeout", "reset", "refused", 409, 429, "5xx", "!501"],
  "backoff": {"base": "200ms", "cap": "2s", "jitter": "full"},
  "retry_after": "at_least",
  "retry_budget": {"size": 20, "success_credit": 0.2},
  "idempotency_key": "per_call" // remove this line, and lost-response fails
}
)"},
                                   StarterFile{"scenarios/lost-response.json", R"({
  "description": "A charge commits, but its response is lost.",
  "dependencies": {
    "payments": {
      "latency": "80ms",
      "idempotency": true, // the server honours idempotency keys
      "script": [{"fault": "drop_response"}, {"status": 200}]
    }
  },
  "calls": [{"to": "payments", "write": true}],
  "policies": ["../policy.json"],
  "expect": {"successes": 1, "duplicate_effects": 0, "elapsed_ms": {"max": 10000}}
}
)"},
                                   StarterFile{"scenarios/flaky-service.json", R"({
  "description": "One request in twenty fails, and then the service is down for ten seconds.",
  "dependencies": {
    "api": {
      "latency": {"lognormal": {"p50": "40ms", "p99": "400ms"}},
      "faults": [
        {"status": 503, "from": "20s", "until": "30s"},
        {"status": 503, "probability": 0.05}
      ]
    }
  },
  "calls": [{"to": "api"}],
  "load": {"rate": "50/s", "for": "60s"},
  "policies": ["../policy.json"],
  "expect": {"success_rate": {"min": 0.8}, "attempts_per_call": {"max": 1.2}, "collapsed_runs": 0}
}
)"},
                                   StarterFile{".github/workflows/retrysim.yml", R"(name: retrysim
on: [push, pull_request]
permissions:
  contents: read
jobs:
  retry-policy:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Install retrysim
        env:
          # Set this repository variable to the git URL that you got retrysim from.
          RETRYSIM_GIT_URL: ${{ vars.RETRYSIM_GIT_URL }}
        run: |
          git clone --depth 1 "${RETRYSIM_GIT_URL:?set this repository variable}" "$RUNNER_TEMP/retrysim"
          "$RUNNER_TEMP/retrysim/run" --version
          echo "$RUNNER_TEMP/retrysim/build/release" >> "$GITHUB_PATH"
      - name: Test the retry policy
        # To catch any change for the worse, commit a baseline and add: --baseline baseline.json
        run: retrysim test scenarios --format markdown >> "$GITHUB_STEP_SUMMARY"
)"}};

ExitCode init(Job& job) {
  const fs::path folder = job.arguments.operands.empty() ? "" : job.arguments.operands[0];
  std::error_code error;
  for (const StarterFile& file : starter_files) {
    if (fs::exists(fs::symlink_status(folder / file.path, error))) {
      throw InputError(
          fmt::format("retrysim init: {} exists, so nothing was written; name another folder, as "
                      "in: retrysim init retry-tests",
                      (folder / file.path).string()));
    }
  }
  Listing written;
  for (const StarterFile& file : starter_files) {
    const fs::path path = folder / file.path;
    fs::create_directories(path.parent_path(), error);  // opening the file reports a failure
    job.open(path.string()).write(file.text);
    written.lines.push_back({"wrote " + path.string()});
  }
  job.commit();
  job.print(Document{written,
                     Paragraph{folder.empty() ? "Next:" : "Next, in " + folder.string() + ":"},
                     listing_of("  retrysim test scenarios\n  retrysim run "
                                "scenarios/lost-response.json\n  retrysim verify policy.json\n"
                                "  retrysim test scenarios --baseline baseline.json --update")});
  return fine;
}

Command describe() {
  return {.name = "init",
          .operands = "[FOLDER]",
          .summary = "Write a starter policy, two scenarios and a CI workflow.",
          .details = "FOLDER is the current one by default. No existing file is replaced.",
          .examples = {"retrysim init retry-tests"},
          .flags = {},
          .formats = {},
          .run = init};
}

const Registration registration(80, describe);

}  // namespace
}  // namespace retrysim::cli
