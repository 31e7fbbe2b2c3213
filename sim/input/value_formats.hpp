// The values that scenarios and policies have in common.
#pragma once

#include <cstdint>

#include "sim/engine/distribution.hpp"
#include "sim/input/format.hpp"
#include "sim/policy/failure_list.hpp"
#include "sim/policy/money.hpp"

namespace retrysim::formats {

Format<bool> boolean();
Format<std::string> text();
/// Text that is not empty.
Format<std::string> name();
/// Any value, as canonical JSON.
Format<std::string> any_value();
Format<double> number(double min, double max);
Format<std::uint32_t> count(std::uint32_t min = 1, std::uint32_t max = 1'000'000'000);
Format<std::uint64_t> seed();
/// A number with at most six decimals, in millionths.
Format<std::int64_t> millionths(double min, double max);
Format<Money> money();
Format<Nanos> duration();
Format<Nanos> positive_duration();
Format<Rate> rate();

Format<Distribution> distribution();
Format<FailureList> failure_list();
/// What the schemas of the two above refer to.
Json distribution_schema();
Json failure_list_schema();

struct GrpcStatus {
  std::string_view name;
  std::uint16_t http_status;
};
/// Indexed by gRPC's own numbers, with the HTTP statuses that google.rpc.Code gives them.
const std::vector<GrpcStatus>& grpc_statuses();

/// Adds the keys that any file may have.
template <class T>
Object<T>& described(Object<T>& object, std::string T::* name_member,
                     std::string T::* description_member) {
  return object.key("$schema", text(), discard, "For editors; ignored.")
      .key("name", name(), name_member, "Its name in reports. By default, the file's name.")
      .key("description", text(), description_member, "What it is for.");
}

}  // namespace retrysim::formats
