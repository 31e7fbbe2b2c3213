#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace retrysim {

constexpr std::size_t max_file_bytes = std::size_t{8} << 20U;

/// All reading of input files. Each is read once and kept, so a job sees one version of it, and a
/// shard can carry its job's input to another machine.
class Sources {
 public:
  struct Contents {
    std::map<std::string, std::string> files;
    std::map<std::string, std::vector<std::string>> folders;
    friend bool operator==(const Contents&, const Contents&) = default;
  };

  Sources() = default;
  /// Sees these, and no real files.
  explicit Sources(Contents contents) : contents_(std::move(contents)), sealed_(true) {}

  /// Null if there is no such file; "-" is standard input. Throws InputError if it cannot be
  /// read, or is larger than `max_bytes`.
  const std::string* read(const std::string& path, std::size_t max_bytes = max_file_bytes);

  /// The .json files in a folder and below it, sorted, less hidden ones. Null if it is no folder.
  const std::vector<std::string>* list(const std::string& path);

  [[nodiscard]] const Contents& contents() const { return contents_; }

 private:
  Contents contents_;
  bool sealed_ = false;
};

}  // namespace retrysim
