#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/analysis/experiment.hpp"
#include "sim/input/sources.hpp"

namespace retrysim {

constexpr std::uint32_t shard_format = 1;
constexpr std::size_t max_shard_bytes = std::size_t{256} << 20U;

/// Part of a job's runs, with the command and the input that `merge` needs to finish the job.
/// Shard I of N has tasks I - 1, I - 1 + N, and so on.
struct Shard {
  std::string version;
  std::vector<std::string> words;
  Sources::Contents input;
  std::uint32_t index = 1;
  std::uint32_t count = 1;
  std::vector<std::string> tallies;
};

std::string shard_text(const Shard& shard);
/// Throws InputError; `name` is the file's, for messages.
Shard parse_shard(std::string_view text, const std::string& name);

/// Whole numbers with spaces between them, since JSON readers would round the large ones.
std::string tally_text(const Tally& tally);
/// Throws InputError unless `text` is a tally with this layout.
Tally parse_tally(std::string_view text, const CountLayout& layout);

}  // namespace retrysim
