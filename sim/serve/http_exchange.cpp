#include "sim/serve/http_exchange.hpp"

#include <fmt/core.h>

#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <sstream>

namespace retrysim {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;

/// A Beast body type that keeps only the hash.
struct HashedBody {
  using value_type = BodyHash;

  struct reader {
    template <class Header>
    reader(Header& /*header*/, BodyHash& body) : hash(body) {}

    static void init(const boost::optional<std::uint64_t>& /*length*/, beast::error_code& error) {
      error = {};
    }
    template <class Buffers>
    std::size_t put(const Buffers& buffers, beast::error_code& error) {
      const std::string piece = beast::buffers_to_string(buffers);
      hash.add(piece);
      error = {};
      return piece.size();
    }
    static void finish(beast::error_code& error) { error = {}; }

    BodyHash& hash;
  };
};

}  // namespace

struct HttpExchange::Parts {
  /// Returns whether the client waits for leave to send its body.
  bool take_header() {
    http::request<HashedBody>& message = parser.get();
    request = {.method = std::string(message.method_string()),
               .target = std::string(message.target()),
               .key = std::string(message["Idempotency-Key"]),
               .intent = std::string(message[intent_header])};
    message.body() = BodyHash(std::string(message[http::field::content_type]));
    // RFC 9112, section 6.3: nothing says where such a body ends.
    if (message.count(http::field::transfer_encoding) != 0 && !parser.chunked()) {
      failure = http::error::bad_transfer_encoding;
    }
    return !parser.is_done() && message.version() >= 11 &&
           beast::iequals(message[http::field::expect], "100-continue");
  }

  http::request_parser<HashedBody> parser;
  HttpRequest request;
  beast::error_code failure;
};

HttpExchange::HttpExchange() : parts_(std::make_unique<Parts>()) {
  parts_->parser.header_limit(max_header_bytes);
  parts_->parser.body_limit(max_body_bytes);
}
HttpExchange::~HttpExchange() = default;

HttpExchange::Progress HttpExchange::read(std::string& input) {
  auto& [parser, request, failure] = *parts_;
  // RFC 9112, section 2.2: some clients send an empty line after a body.
  if (!parser.got_some()) input.erase(0, input.find_first_not_of("\r\n"));
  std::size_t used = 0;
  bool awaits_continue = false;
  while (used < input.size() && !parser.is_done() && !failure) {
    const bool had_header = parser.is_header_done();
    used += parser.put(boost::asio::buffer(input) + used, failure);
    if (!failure && !had_header && parser.is_header_done()) awaits_continue = parts_->take_header();
  }
  input.erase(0, used);
  // The parser does not limit chunk headers or trailers.
  if (failure == http::error::need_more) {
    failure = input.size() > max_header_bytes ? http::error::header_limit : beast::error_code();
  }
  if (failure) return Progress::rejected;
  if (!parser.is_done()) return awaits_continue ? Progress::awaits_continue : Progress::needs_more;
  request.body_hash = parser.get().body().value();
  return Progress::complete;
}

const HttpRequest& HttpExchange::request() const { return parts_->request; }

HttpResponse HttpExchange::rejection() const {
  if (parts_->failure == http::error::body_limit) {
    return error_response(413, "body_too_large",
                          fmt::format("the body is over {} MiB", max_body_bytes >> 20U));
  }
  if (parts_->failure == http::error::header_limit) {
    return error_response(431, "headers_too_large",
                          fmt::format("the headers are over {} KiB", max_header_bytes >> 10U));
  }
  return error_response(400, "not_http",
                        "this is not a plain HTTP/1.1 request: " + parts_->failure.message());
}

bool HttpExchange::keeps_alive() const { return !parts_->failure && parts_->parser.keep_alive(); }

std::string HttpExchange::frame(const HttpResponse& response) const {
  http::response<http::string_body> message;
  message.result(response.status);
  if (!parts_->failure) message.version(parts_->parser.get().version());
  message.keep_alive(keeps_alive());
  for (const auto& [name, value] : response.headers) message.set(name, value);
  if (response.status == 204 || response.status == 304) {
    message.erase(http::field::content_type);
  } else {
    if (response.status != 205) message.body() = response.body;
    message.content_length(message.body().size());
  }
  std::ostringstream bytes;
  parts_->request.method == "HEAD" ? bytes << message.base() : bytes << message;
  return bytes.str();
}

}  // namespace retrysim
