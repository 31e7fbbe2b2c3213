#pragma once

#include <stdexcept>

namespace retrysim {

/// A file or an argument is wrong. The message names the cause, one line for each mistake.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The input was valid, but the job could not finish: a runaway, a limit or a failed write.
class JobError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace retrysim
