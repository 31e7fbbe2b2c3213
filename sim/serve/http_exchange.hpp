// HTTP/1.1 as bytes. Nothing here touches a socket.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "sim/serve/http_messages.hpp"

namespace retrysim {

constexpr std::uint32_t max_header_bytes = 64U << 10U;
constexpr std::uint64_t max_body_bytes = 8U << 20U;

/// Reads one request, and frames the response to it.
class HttpExchange {
 public:
  enum class Progress : std::uint8_t { needs_more, awaits_continue, complete, rejected };

  HttpExchange();
  ~HttpExchange();

  /// Removes from `input` what belongs to this request. `awaits_continue` comes at most once.
  Progress read(std::string& input);

  /// Once it is complete.
  [[nodiscard]] const HttpRequest& request() const;
  /// Once it is rejected.
  [[nodiscard]] HttpResponse rejection() const;

  [[nodiscard]] bool keeps_alive() const;
  [[nodiscard]] std::string frame(const HttpResponse& response) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace retrysim
