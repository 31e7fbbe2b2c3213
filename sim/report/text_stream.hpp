#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string_view>
#include <vector>

#include "sim/engine/time.hpp"

namespace retrysim {

/// Takes each piece of a long output, in order.
using Sink = std::function<void(std::string_view)>;

/// Gathers small pieces of text for a sink, fast enough for millions of records a second.
class TextStream {
 public:
  /// A whole number of 10^-`decimals`, written without trailing zeros.
  struct Decimal {
    std::int64_t units;
    int decimals;
  };
  /// Sixteen digits.
  struct Hex {
    std::uint64_t bits;
  };

  explicit TextStream(Sink sink) : sink_(std::move(sink)) {}

  TextStream& operator<<(std::string_view text) {
    if (text.size() > buffer_.size() - used_) {
      flush();
      buffer_.resize(std::max(buffer_.size(), text.size()));
    }
    std::memcpy(buffer_.data() + used_, text.data(), text.size());
    used_ += text.size();
    return *this;
  }
  TextStream& operator<<(std::uint64_t number);
  TextStream& operator<<(Decimal number);
  TextStream& operator<<(Hex number);

  void flush() {
    sink_({buffer_.data(), used_});
    flushed_ += used_;
    used_ = 0;
  }
  /// The bytes written so far.
  [[nodiscard]] std::uint64_t size() const { return flushed_ + used_; }

 private:
  Sink sink_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 16U);
  std::size_t used_ = 0;
  std::uint64_t flushed_ = 0;
};

}  // namespace retrysim
