#include "sim/input/import/failures.hpp"

#include <fmt/core.h>

#include "sim/input/import/text.hpp"
#include "sim/input/value_formats.hpp"

namespace retrysim::importing {

Failures::Failures(std::string_view words) {
  for (const std::string& word : split(words, ' ')) {
    if (word[0] > '9') {
      words_.insert(word);
      continue;
    }
    const std::size_t last = std::stoul(word.substr(word.size() - 3));
    for (std::size_t status = std::stoul(word); status <= last; ++status) statuses_.set(status);
  }
}

void Failures::add(const Failures& more) {
  statuses_ |= more.statuses_;
  words_.insert(more.words_.begin(), more.words_.end());
}

void Failures::remove(const Failures& fewer) {
  statuses_ &= ~fewer.statuses_;
  for (const std::string& word : fewer.words_) words_.erase(word);
}

Json Failures::list() const {
  Json list = Json::array();
  for (const std::string& word : words_) list.items.emplace_back(word);
  for (unsigned first = 400; first <= highest_status; ++first) {
    if (!statuses_[first]) continue;
    unsigned last = first;
    while (last % 100 != 99 && statuses_[last + 1]) ++last;
    list.items.push_back(last == first        ? Json::from_integer(first)
                         : last == first + 99 ? Json(fmt::format("{}xx", first / 100))
                                              : Json(fmt::format("{}-{}", first, last)));
    first = last;
  }
  return list;
}

Json Failures::list_apart_from_grpc() const {
  Json result = list();
  for (const auto& status : formats::grpc_statuses()) {
    const std::string name(status.name);
    if (statuses_[status.http_status] && !has(name)) result.items.emplace_back("!" + name);
  }
  return result;
}

std::string grpc_name(std::string_view text) {
  const std::string wanted = folded(text);
  std::size_t number = 0;
  for (const auto& status : formats::grpc_statuses()) {
    if (wanted == std::to_string(number++) || wanted == folded(status.name)) {
      return std::string(status.name);
    }
  }
  return "";
}

}  // namespace retrysim::importing
