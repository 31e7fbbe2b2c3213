#include "sim/world/histogram.hpp"

namespace retrysim {

[[gnu::noinline]] void Histogram::add_page(std::size_t page) {
  pages_.resize(std::max(pages_.size(), page + 1));
  pages_[page].resize(page_size);
}

void Histogram::merge(const std::vector<Bucket>& buckets, Wide sum) {
  for (const Bucket& bucket : buckets) add(bucket);
  sum_ += sum;
}

std::vector<Histogram::Bucket> Histogram::buckets() const {
  std::vector<Bucket> used;
  for (const auto& page : pages_) {
    for (const Bucket& bucket : page) {
      if (bucket.count != 0) used.push_back(bucket);
    }
  }
  return used;
}

}  // namespace retrysim
