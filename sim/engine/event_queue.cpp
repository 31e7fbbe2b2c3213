#include "sim/engine/event_queue.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

#include "sim/engine/errors.hpp"

namespace retrysim {
namespace {

constexpr std::uint64_t bit(std::size_t index) { return std::uint64_t{1} << (index % 64); }
constexpr std::size_t lowest_bit(std::uint64_t word) {
  return static_cast<std::size_t>(std::countr_zero(word));
}

}  // namespace

EventQueue::EventQueue() {
  slots_.fill(&end_);
  end_.next_ = &end_;
  end_.time_ = never;
}

inline std::size_t EventQueue::slot_of(Nanos time) const {
  const auto difference = static_cast<std::uint64_t>(time ^ cursor_);
  static constexpr auto level_of = [] {
    std::array<std::uint8_t, 64> by_highest_bit{};
    for (unsigned i = 0; i < 64; ++i) by_highest_bit[i] = static_cast<std::uint8_t>(i / digit_bits);
    return by_highest_bit;
  }();
  const std::size_t level =
      level_of[63U ^ static_cast<unsigned>(std::countl_zero(difference | 1U))];
  return level << digit_bits |
         (static_cast<std::size_t>(time) >> (level * digit_bits)) % (1U << digit_bits);
}

inline std::size_t EventQueue::first_slot() const {
  for (std::size_t level = 0; level < levels; ++level) {
    if (occupied_words_[level] == 0) continue;
    const std::size_t word = level * 64 + lowest_bit(occupied_words_[level]);
    return word * 64 + lowest_bit(occupied_slots_[word]);
  }
  return slot_count;
}

inline void EventQueue::empty_slot(std::size_t slot) {
  slots_[slot] = &end_;
  const std::size_t word = slot / 64;
  occupied_slots_[word] &= ~bit(slot);
  occupied_words_[word / 64] ^= static_cast<std::uint64_t>(occupied_slots_[word] == 0)
                                << (word % 64);
}

[[gnu::noinline]] void EventQueue::insert_due(Event& event) {
  due_.push_back({event.order_, &event});
  std::push_heap(due_.begin(), due_.end());
}

inline void EventQueue::insert(Event& event) {
  if (event.time_ == cursor_) {
    insert_due(event);
    return;
  }
  const std::size_t slot = slot_of(event.time_);
  Event*& head = slots_[slot];
  event.next_ = head;
  event.link_ = &head;
  head->link_ = &event.next_;
  head = &event;
  occupied_slots_[slot / 64] |= bit(slot);
  occupied_words_[slot >> digit_bits] |= bit(slot / 64);
}

inline void EventQueue::insert_newest() {
  if (newest_ != nullptr) insert(*std::exchange(newest_, nullptr));
}

void EventQueue::schedule(Event& event, Nanos time, Rank rank) {
  assert(!event.is_scheduled() && time >= now_ && rank < (1U << rank_bits));
  event.time_ = time;
  if (time == never) return;
  event.order_ = std::uint64_t{rank} << (64 - rank_bits) | ++scheduled_;
  insert_newest();
  newest_ = &event;
}

void EventQueue::remove(Event& event) {
  event.order_ = 0;
  if (&event == newest_) {
    newest_ = nullptr;
    return;
  }
  if (event.time_ == cursor_) return;
  *event.link_ = event.next_;
  event.next_->link_ = event.link_;
  const std::size_t slot = slot_of(event.time_);
  if (slots_[slot] == &end_) empty_slot(slot);
}

inline bool EventQueue::has_due() {
  while (!due_.empty() && due_.front().order != due_.front().event->order_) {
    std::pop_heap(due_.begin(), due_.end());
    due_.pop_back();
  }
  return !due_.empty();
}

[[gnu::noinline]] Event* EventQueue::take_due() {
  if (!has_due()) return nullptr;
  if (++fired_at_cursor_ >= max_events_per_instant) {
    throw JobError("ten million events happened at " + duration_text(cursor_) +
                   " without the clock moving: something repeats with no delay. Give the "
                   "policy a backoff or an attempt limit, or the dependency a latency");
  }
  Event* event = due_.front().event;
  std::pop_heap(due_.begin(), due_.end());
  due_.pop_back();
  return event;
}

/// Moves a slot's events to the levels below.
inline void EventQueue::spread(Event* first, bool warm) {
  if (warm) [[unlikely]] {
    for (const Event* event = first; event != &end_; event = event->next_) event->prefetch(false);
    for (const Event* event = first; event != &end_; event = event->next_) event->prefetch(true);
  }
  while (first != &end_) insert(*std::exchange(first, first->next_));
}

inline Event* EventQueue::take_next(Nanos limit) {
  while (true) {
    if (!due_.empty()) {
      if (cursor_ > limit) return nullptr;
      insert_newest();
      if (Event* event = take_due()) return event;
    }
    const std::size_t slot = first_slot();
    Event* event = slot != slot_count ? slots_[slot] : &end_;
    const bool alone = event->next_ == &end_;
    const std::size_t shift = alone ? 0 : (slot >> digit_bits) * digit_bits;
    const Nanos start = event->time_ >> shift << shift;
    if (newest_ != nullptr && newest_->time_ <= start) [[unlikely]] {
      insert_newest();
      continue;
    }
    if (start > limit || event == &end_) return nullptr;
    cursor_ = start;
    fired_at_cursor_ = 0;
    empty_slot(slot);
    if (alone) return event;
    spread(event, prefetching_ && slot >> digit_bits == 1);
  }
}

Nanos EventQueue::next_time() {
  insert_newest();
  if (has_due()) return cursor_;
  const std::size_t slot = first_slot();
  Nanos earliest = never;
  if (slot == slot_count) return earliest;
  for (const Event* event = slots_[slot]; event != &end_; event = event->next_) {
    earliest = std::min(earliest, event->time_);
  }
  return earliest;
}

[[gnu::flatten]] void EventQueue::run_through(Nanos limit) {
  while (Event* event = take_next(limit)) {
    now_ = event->time_;
    event->order_ = 0;
    event->fire();
  }
}

void EventQueue::advance_to(Nanos time) {
  run_through(time);
  now_ = std::max(now_, time);
}

void EventQueue::reset() {
  insert_newest();
  for (const Due& due : due_) due.event->order_ = 0;
  due_.clear();
  for (std::size_t slot = first_slot(); slot != slot_count; slot = first_slot()) {
    for (Event* event = slots_[slot]; event != &end_; event = event->next_) event->order_ = 0;
    empty_slot(slot);
  }
  now_ = cursor_ = 0;
  scheduled_ = fired_at_cursor_ = 0;
}

}  // namespace retrysim
