#pragma once

#include "sim/json/json.hpp"

namespace retrysim {

/// JSON Schemas, draft 2020-12. They cannot express the rules that span keys or files.
Json scenario_file_schema();
Json policy_file_schema();

}  // namespace retrysim
