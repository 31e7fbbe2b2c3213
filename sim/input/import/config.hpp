// Deployed configs as policies: gRPC, Envoy, Istio and resilience4j.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/input/import/remarks.hpp"

namespace retrysim::importing {

/// Whether `text` should be read as a config rather than as one of our own files. `name` is the
/// file's, here and below: its ending helps to tell the syntax, and the content tells the system.
bool is_config(std::string_view text, const std::string& name);

/// Every policy in it. Throws InputError.
std::vector<Imported> import_whole_config(std::string_view text, const std::string& name);

/// A valid policy. `selection` may be empty if the file holds only one. Throws InputError.
Imported import_config(std::string_view text, const std::string& name,
                       const std::string& selection);

}  // namespace retrysim::importing
