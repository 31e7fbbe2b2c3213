#include "sim/serve/http_messages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "sim/engine/errors.hpp"
#include "sim/json/json_text.hpp"

namespace retrysim {
namespace {

constexpr std::size_t longest_boundary = 70;  // RFC 2046, section 5.1.1

std::uint64_t extend(std::uint64_t hash, std::string_view bytes) {
  for (const char byte : bytes) hash = combine(hash, static_cast<unsigned char>(byte));
  return hash;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* at = text.data() + i;
    const bool escaped = *at == '%' && i + 2 < text.size() &&
                         std::from_chars(at + 1, at + 3, byte, 16).ptr == at + 3;
    decoded += escaped ? static_cast<char>(byte) : *at;
    i += escaped ? 2 : 0;
  }
  return decoded;
}

/// Less its query, and the "http://host" that a client sends to what it takes for a proxy.
std::string_view path_of(std::string_view target) {
  target = target.substr(0, target.find('?'));
  constexpr std::string_view scheme = "http://";
  if (!target.starts_with(scheme)) return target;
  return target.substr(std::min(target.find('/', scheme.size()), target.size()));
}

std::optional<std::size_t> dependency_at(std::string_view path, const Scenario& scenario) {
  if (scenario.dependencies.size() == 1) return 0;
  if (!path.starts_with('/')) return std::nullopt;
  const std::string name = percent_decoded(path.substr(1, path.find('/', 1) - 1));
  for (std::size_t index = 0; index < scenario.dependencies.size(); ++index) {
    if (scenario.dependencies[index].name == name) return index;
  }
  return std::nullopt;
}

const char* media_type(const std::string& body) {
  try {
    parse_json(body, "body");
    return "application/json";
  } catch (const InputError&) {
    return "text/plain; charset=utf-8";
  }
}

HttpResponse response_with(unsigned status, const std::string& body) {
  return {status, {{"Content-Type", media_type(body)}}, body};
}

}  // namespace

BodyHash::BodyHash(std::string_view content_type) {
  constexpr std::string_view parameter = "boundary=";
  const std::size_t at = content_type.find(parameter);
  if (!content_type.starts_with("multipart/") || at == std::string_view::npos) return;
  std::string_view value = content_type.substr(at + parameter.size());
  if (value.starts_with('"')) value.remove_prefix(1);
  value = value.substr(0, value.find_first_of("\";"));
  if (value.size() <= longest_boundary) boundary_ = "--" + std::string(value);
}

void BodyHash::add(std::string_view piece) {
  held_ += piece;
  std::string_view rest = held_;
  for (auto at = rest.find(boundary_); !boundary_.empty() && at != std::string_view::npos;
       at = rest.find(boundary_)) {
    hash_ = extend(extend(hash_, rest.substr(0, at)), "--");
    rest.remove_prefix(at + boundary_.size());
  }
  const std::size_t settled = rest.size() - std::min(rest.size(), boundary_.size());
  hash_ = extend(hash_, rest.substr(0, settled));
  held_ = std::string(rest.substr(settled));
}

std::uint64_t BodyHash::value() const { return extend(hash_, held_); }

std::optional<Arrival> arrival_of(const HttpRequest& request, const Scenario& scenario) {
  const std::string_view path = path_of(request.target);
  const auto dependency = dependency_at(path, scenario);
  if (!dependency) return std::nullopt;
  const std::string& method = request.method;
  Arrival arrival{
      .dependency = *dependency,
      .write = method == "POST" || method == "PUT" || method == "PATCH" || method == "DELETE",
      .endpoint = combine(hash_text(method), hash_text(path))};
  arrival.payload =
      combine(combine(arrival.endpoint, hash_text(request.target)), request.body_hash);
  if (!request.intent.empty()) arrival.label = hash_text(request.intent);
  if (!request.key.empty()) arrival.key = hash_text(request.key) | 1U;
  return arrival;
}

Result over_http(Result result) {
  if (result.ending == Ending::refused) result.ending = Ending::reset;
  if (result.has_retry_after()) {
    result.retry_after = saturate((Wide{result.retry_after} + second - 1) / second * second);
  }
  return result;
}

HttpResponse response_for(const Result& result) {
  HttpResponse response;
  if (result.text != nullptr && !result.text->body.empty()) {
    response = response_with(result.status, result.text->body);
  } else if (result.ok()) {
    response = response_with(result.status, "{\"ok\":true}\n");
  } else {
    response = error_response(result.status, std::string(result.code()),
                              fmt::format("the scenario answers {}", result.status));
  }
  if (result.has_retry_after()) {
    response.headers.emplace_back("Retry-After",
                                  std::to_string(over_http(result).retry_after / second));
  }
  if (result.replayed) response.headers.emplace_back("Idempotent-Replayed", "true");
  return response;
}

HttpResponse error_response(unsigned status, const std::string& code, const std::string& message) {
  // Some SDKs take a response for an error only if it has this member.
  const Json error = Json::object(
      {{"code", code.empty() ? Json() : Json(code)}, {"message", "retrysim: " + message}});
  return response_with(status, compact_json(Json::object({{"error", error}})) + "\n");
}

HttpResponse no_such_dependency(const Scenario& scenario) {
  std::vector<std::string> paths;
  for (const DependencySpec& dependency : scenario.dependencies) {
    paths.push_back("/" + dependency.name);
  }
  return error_response(404, "no_such_dependency",
                        "the path must begin with " + quoted_list(paths));
}

}  // namespace retrysim
