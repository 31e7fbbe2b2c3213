#include <new>
#include <set>

#include "sim/cli/help.hpp"
#include "sim/cli/job.hpp"
#include "sim/engine/errors.hpp"

namespace retrysim::cli {
namespace {

ExitCode print(const std::string& text) {
  OutputFile("-").write(text);
  return fine;
}

ExitCode dispatch(const std::vector<std::string>& words) {
  if (words.empty()) throw InputError(general_help());
  if (words[0] == "--help" || words[0] == "-h") return print(general_help());
  if (words[0] == "--version") return print("retrysim " RETRYSIM_VERSION "\n");
  const Command& command = command_named(words[0]);
  Arguments arguments = parse_arguments(command, words);
  if (arguments.has("help")) return print(command_help(command));
  std::set<std::string> said;  // a suite may refer to one config many times
  Job job(command, std::move(arguments));
  job.loader.on_note = [&](const std::string& line) {
    if (said.insert(line).second) note(line);
  };
  const ExitCode code = command.run(job);
  job.commit();
  return code;
}

}  // namespace
}  // namespace retrysim::cli

int main(int argc, char** argv) {
  using namespace retrysim::cli;
  handle_signals();
  try {
    return dispatch({argv + 1, argv + argc});
  } catch (const retrysim::InputError& error) {
    note(error.what());
    return bad_input;
  } catch (const std::bad_alloc&) {
    note("retrysim: out of memory; try fewer --jobs, clients or layers");
  } catch (const std::exception& error) {
    note(std::string("retrysim: ") + error.what());
  }
  return could_not_finish;
}
