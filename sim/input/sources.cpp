#include "sim/input/sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>

#include "sim/engine/errors.hpp"

namespace retrysim {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const std::string& path, const std::error_code& error) {
  throw InputError(fmt::format("{}: cannot be read: {}", path, error.message()));
}

std::string read_all(std::FILE* file, const std::string& path, std::size_t max_bytes) {
  std::string text;
  std::array<char, 16384> block;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), file)) {
    text.append(block.data(), size);
    if (text.size() > max_bytes) {
      throw InputError(
          fmt::format("{}: this file is larger than the limit of {} MB", path, max_bytes >> 20U));
    }
  }
  if (std::ferror(file) != 0) refuse(path, {errno, std::generic_category()});
  return text;
}

}  // namespace

const std::string* Sources::read(const std::string& path, std::size_t max_bytes) {
  if (const auto known = contents_.files.find(path); known != contents_.files.end()) {
    return &known->second;
  }
  if (sealed_ || path.find('\0') != std::string::npos) return nullptr;
  if (path == "-") return &(contents_.files[path] = read_all(stdin, "standard input", max_bytes));
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found || fs::is_directory(status)) return nullptr;
  const auto close = [](std::FILE* opened) { (void)std::fclose(opened); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  if (!file) refuse(path, {errno, std::generic_category()});
  return &(contents_.files[path] = read_all(file.get(), path, max_bytes));
}

const std::vector<std::string>* Sources::list(const std::string& path) {
  if (const auto known = contents_.folders.find(path); known != contents_.folders.end()) {
    return &known->second;
  }
  std::error_code error;
  if (sealed_ || !fs::is_directory(path, error)) return nullptr;
  std::vector<std::string> found;
  fs::recursive_directory_iterator entry(path, error);
  for (; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    const fs::path extension = entry->path().extension();
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if ((extension == ".json" || extension == ".JSON" || extension == ".jsonc") &&
               !entry->is_directory()) {
      found.push_back(entry->path().lexically_normal().string());
    }
  }
  if (error) refuse(path, error);
  std::sort(found.begin(), found.end());
  return &(contents_.folders[path] = std::move(found));
}

}  // namespace retrysim
