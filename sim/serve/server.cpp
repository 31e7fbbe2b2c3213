#include "sim/serve/server.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <list>
#include <tuple>
#include <utility>

#include "sim/engine/errors.hpp"
#include "sim/json/mistakes.hpp"
#include "sim/serve/child_process.hpp"
#include "sim/serve/http_exchange.hpp"

namespace retrysim {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;

class Connection;

/// What all connections share. It keeps the world's clock in step with the wall clock.
struct Site {
  /// Brings the world up to now, lets `act` change it, and sets the timer for its next event.
  void in_world(const std::function<void()>& act, Nanos no_later_than = never) {
    const Clock::time_point wall = Clock::now();
    if (!origin) origin = wall;
    const Nanos now = std::chrono::nanoseconds(wall - *origin).count();
    world.advance_to(std::min(now, no_later_than));
    act();
    // An event may be due later than the wall clock can count.
    timer.expires_at(*origin + std::chrono::nanoseconds(std::min(world.next_time(), now + hour)));
    timer.async_wait([this](error_code error) {
      if (!error) in_world([] {});
    });
  }

  void stop(ServerRecord::End why) {
    record.end = why;
    io.stop();
  }

  LiveWorld& world;
  const Scenario& scenario;
  asio::io_context io{1};
  asio::steady_timer timer{io};
  std::optional<Clock::time_point> origin{};
  std::list<std::shared_ptr<Connection>> connections{};  // the longest silent first
  ServerRecord record{};
};

/// It never stops reading, since a client's leaving shows only as the end of its input.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Site& site, tcp::socket socket) : site_(site), socket_(std::move(socket)) {}

  void start() {
    place_ = site_.connections.insert(site_.connections.end(), shared_from_this());
    error_code ignored;
    std::ignore = socket_.set_option(tcp::no_delay(true), ignored);
    read();
  }

  /// It has no request open, and no bytes waiting that could complete one.
  [[nodiscard]] bool is_idle() const {
    error_code ignored;
    return state_ != State::in_world && socket_.available(ignored) == 0;
  }

  void close() {
    const auto self = shared_from_this();
    const State before = std::exchange(state_, State::closed);
    if (before == State::closed) return;
    // It leaves before any overdue event, or an answer that was never sent could count as received.
    if (before == State::in_world) {
      site_.in_world([this] { site_.world.leave(ticket_); }, site_.world.next_time() - 1);
    }
    error_code ignored;
    std::ignore = socket_.close(ignored);
    site_.connections.erase(place_);
  }

 private:
  enum class State : std::uint8_t { reading, in_world, writing, draining, closed };

  void read() {
    socket_.async_read_some(asio::buffer(chunk_),
                            [self = shared_from_this()](error_code error, std::size_t size) {
                              error ? self->close() : self->received(size);
                            });
  }

  void received(std::size_t size) {
    if (state_ == State::closed) return;
    site_.connections.splice(site_.connections.end(), site_.connections, place_);
    if (state_ != State::draining) input_.append(chunk_.data(), size);
    read();
    if (state_ == State::reading) parse();
    if (input_.size() > 4 * std::size_t{max_header_bytes}) {  // sent ahead of an answer
      ++site_.record.unreadable;
      close();
    }
  }

  void parse() {
    state_ = State::reading;
    if (input_.empty()) return;
    switch (exchange_->read(input_)) {
      case HttpExchange::Progress::needs_more:
        break;
      case HttpExchange::Progress::awaits_continue:
        write("HTTP/1.1 100 Continue\r\n\r\n", &Connection::parse);
        break;
      case HttpExchange::Progress::complete:
        submit();
        break;
      case HttpExchange::Progress::rejected:
        ++site_.record.unreadable;
        respond(exchange_->rejection());
        break;
    }
  }

  void submit() {
    const auto arrival = arrival_of(exchange_->request(), site_.scenario);
    if (!arrival) {
      ++site_.record.misdirected;
      respond(no_such_dependency(site_.scenario));
    } else if (site_.world.requests() == max_served_requests) {
      site_.stop(ServerRecord::End::request_limit);
    } else {
      state_ = State::in_world;
      site_.in_world([&] {
        ticket_ = site_.world.send(*arrival, [this](const Result& result) { answered(result); });
      });
    }
  }

  void answered(const Result& result) {
    if (result.ending == Ending::response) {
      respond(response_for(result));
      return;
    }
    error_code ignored;
    std::ignore =
        socket_.set_option(tcp::socket::linger(true, 0), ignored);  // closing now sends RST
    state_ = State::draining;
    close();
  }

  void respond(const HttpResponse& response) {
    write(exchange_->frame(response),
          exchange_->keeps_alive() ? &Connection::begin_next : &Connection::drain);
  }

  void write(std::string bytes, void (Connection::*then)()) {
    state_ = State::writing;
    output_ = std::move(bytes);
    asio::async_write(socket_, asio::buffer(output_),
                      [self = shared_from_this(), then](error_code error, std::size_t /*size*/) {
                        error || self->state_ == State::closed ? self->close() : (*self.*then)();
                      });
  }

  void begin_next() {
    exchange_ = std::make_unique<HttpExchange>();
    parse();
  }

  /// Closing with input unread would reset the connection, and the client could lose the response.
  void drain() {
    state_ = State::draining;
    error_code ignored;
    std::ignore = socket_.shutdown(tcp::socket::shutdown_send, ignored);
  }

  Site& site_;
  tcp::socket socket_;
  std::list<std::shared_ptr<Connection>>::iterator place_;
  std::unique_ptr<HttpExchange> exchange_ = std::make_unique<HttpExchange>();
  std::array<char, 16384> chunk_{};
  std::string input_;
  std::string output_;
  LiveWorld::Ticket ticket_ = 0;
  State state_ = State::reading;
};

/// At the limit the longest silent connection gives way, so idle ones cannot lock clients out.
bool make_room(Site& site) {
  if (site.connections.size() < max_connections) return true;
  const auto idle = std::find_if(site.connections.begin(), site.connections.end(),
                                 [](const auto& connection) { return connection->is_idle(); });
  const bool found = idle != site.connections.end();
  ++(found ? site.record.evicted : site.record.turned_away);
  if (found) (*idle)->close();
  return found;
}

void accept(Site& site, tcp::acceptor& acceptor) {
  acceptor.async_accept([&](error_code error, tcp::socket socket) {
    if (error) throw JobError("cannot accept a connection: " + error.message());
    if (make_room(site)) std::make_shared<Connection>(site, std::move(socket))->start();
    accept(site, acceptor);
  });
}

tcp::acceptor listen(asio::io_context& io, const ServerOptions& options) {
  error_code invalid;
  const auto address =
      asio::ip::make_address(options.host == "localhost" ? "127.0.0.1" : options.host, invalid);
  if (invalid) {
    throw InputError("retrysim serve: --host must be an IP address, such as 0.0.0.0 or ::1, not " +
                     in_quotes(options.host));
  }
  try {
    tcp::acceptor acceptor(io, {address, options.port});
    fcntl(acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
    return acceptor;
  } catch (const boost::system::system_error& error) {
    throw InputError(fmt::format("retrysim serve: cannot listen on {} port {}: {}", options.host,
                                 options.port, error.code().message()));
  }
}

std::string url_of(const tcp::endpoint& endpoint) {
  const auto address = endpoint.address();
  if (address.is_v6()) {
    return fmt::format("http://[{}]:{}", address.is_unspecified() ? "::1" : address.to_string(),
                       endpoint.port());
  }
  return fmt::format("http://{}:{}", address.is_unspecified() ? "127.0.0.1" : address.to_string(),
                     endpoint.port());
}

void watch_signals(Site& site, asio::signal_set& signals, std::optional<ChildProcess>& child) {
  signals.async_wait([&](error_code /*error*/, int signal) {
    if (signal != SIGCHLD) {
      site.stop(ServerRecord::End::signal);
    } else if (child && child->exit_code()) {
      site.record.exit_code = child->exit_code();
      site.stop(ServerRecord::End::command_ended);
    } else {
      watch_signals(site, signals, child);
    }
  });
}

}  // namespace

ServerRecord serve_http(LiveWorld& world, const Scenario& scenario, const ServerOptions& options) {
  std::optional<ChildProcess> child;  // first, so that it is ended once its sockets are closed
  Site site{world, scenario};
  tcp::acceptor acceptor = listen(site.io, options);
  asio::signal_set signals(site.io, SIGINT, SIGTERM, SIGCHLD);
  const std::string url = url_of(acceptor.local_endpoint());
  options.listening(url);
  if (!options.command.empty()) {
    child.emplace(options.command, url, options.command_output_to_stderr);
  }
  accept(site, acceptor);
  watch_signals(site, signals, child);
  site.io.run();

  // The last requests and disconnections may still be waiting in the kernel.
  site.io.restart();
  const auto limit = Clock::now() + std::chrono::seconds(2);
  while (Clock::now() < limit && site.io.poll_one() != 0) {
  }
  if (site.origin) site.in_world([] {});
  return site.record;
}

}  // namespace retrysim
