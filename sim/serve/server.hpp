#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/serve/live_world.hpp"

namespace retrysim {

/// Below the usual limit of 1024 open files.
constexpr std::size_t max_connections = 1000;
/// The ledger and the keys must remember every request, so this is what bounds memory.
constexpr std::uint64_t max_served_requests = 100'000;

struct ServerOptions {
  std::string host;
  std::uint16_t port = 0;            // 0 for any that is free
  std::vector<std::string> command;  // if empty, only a signal stops the server
  bool command_output_to_stderr = false;
  /// Told the URL once connections are accepted, before the command starts.
  std::function<void(const std::string&)> listening;
};

/// How serving ended, and the traffic that never reached a dependency.
struct ServerRecord {
  enum class End : std::uint8_t { command_ended, signal, request_limit };

  End end = End::signal;
  std::optional<int> exit_code{};
  std::uint64_t unreadable = 0;   // not HTTP, or too large
  std::uint64_t misdirected = 0;  // the path named no dependency
  std::uint64_t evicted = 0;      // idle connections closed to make room
  std::uint64_t turned_away = 0;  // new ones closed unheard, since none was idle
};

/// Puts `world` behind HTTP until the command ends or a signal comes. The world's clock starts at
/// the first request. Throws InputError if the address cannot be used or the command cannot run.
ServerRecord serve_http(LiveWorld& world, const Scenario& scenario, const ServerOptions& options);

}  // namespace retrysim
