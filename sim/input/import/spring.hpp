// The resilience4j settings of a Spring Boot file, as Spring binds them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/engine/time.hpp"
#include "sim/input/import/dialects.hpp"

namespace retrysim::importing {

/// Such as "retry" or "circuitbreaker". Each block is an object; its key is its name.
struct Component {
  std::map<std::string, Json> configs;
  std::map<std::string, Json> instances;
  Json aspect_order;
};

class SpringFile {
 public:
  /// Reads the documents that are for all profiles or for `profile`. Later ones override.
  SpringFile(const Documents& documents, const std::string& profile);

  /// `block` with its "${name:fallback}" placeholders filled in.
  [[nodiscard]] Json resolved(Json block, Remarks& remarks) const;

  std::map<std::string, Component> components;  // by folded name
  std::vector<std::string> profiles;            // all that have resilience4j settings

 private:
  void bind(const std::string& path, const Json& value, std::size_t document);
  void resolve(Json& value, Remarks& remarks) const;

  std::map<std::string, const Json*> properties_;  // by folded path
  std::map<std::string, std::size_t> list_owners_;
};

bool has_resilience4j(const Documents& documents);

/// "500" (milliseconds), "2s" or "PT0.5S".
Nanos spring_duration_of(const Json& value);

}  // namespace retrysim::importing
