#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/engine/time.hpp"

namespace retrysim {

/// Orders events of one instant: lower ranks first, then in the order they were scheduled.
using Rank = std::uint32_t;
constexpr int rank_bits = 18;

/// A timer that is part of the record it wakes, so scheduling and cancelling allocate nothing.
/// Its memory must stay valid until the queue is reset, even after it is cancelled.
class Event {
 public:
  Event() = default;
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  virtual void fire() = 0;
  /// Called twice just before it fires, to fetch into the cache what `fire` will read: first the
  /// records that it points to, and then, `further`, those that they point to.
  virtual void prefetch(bool /*further*/) const {}
  [[nodiscard]] bool is_scheduled() const { return order_ != 0; }
  /// When it was last scheduled to fire.
  [[nodiscard]] Nanos time() const { return time_; }

 protected:
  ~Event() = default;

 private:
  friend class EventQueue;
  Event* next_ = nullptr;
  Event** link_ = nullptr;  // the pointer that leads here
  Nanos time_ = 0;
  std::uint64_t order_ = 0;
};

/// The virtual clock and its pending events, as a hierarchical timing wheel.
///
/// An event's level is the highest base-4096 digit in which its time differs from the cursor,
/// and its slot is that digit. The first occupied slot therefore holds the earliest event. If it
/// holds several, the cursor moves to its start and they spread over the levels below.
class EventQueue {
 public:
  static constexpr std::uint64_t max_events_per_instant = 10'000'000;

  EventQueue();

  [[nodiscard]] Nanos now() const { return now_; }

  /// `event` must be idle and `time` no earlier than now. An event at `never` stays idle.
  void schedule(Event& event, Nanos time, Rank rank);
  void schedule_in(Event& event, Nanos delay, Rank rank) {
    schedule(event, saturating_add(now_, delay), rank);
  }

  /// Does nothing to an idle event.
  void cancel(Event& event) {
    if (event.is_scheduled()) remove(event);
  }

  /// `never` if no event is pending.
  [[nodiscard]] Nanos next_time();

  /// Fires every event up to and including `limit`. The clock stays at the last one.
  /// Throws JobError if events keep coming without the clock moving.
  void run_through(Nanos limit);

  /// As `run_through`, and then moves the clock to `time`.
  void advance_to(Nanos time);

  /// Worth its cost only once the records of a run have outgrown the cache.
  void set_prefetching(bool on) { prefetching_ = on; }

  /// Drops all events and returns to time 0.
  void reset();

 private:
  static constexpr unsigned digit_bits = 12;
  static constexpr std::size_t levels = 6;
  static constexpr std::size_t slot_count = levels << digit_bits;

  struct ListEnd final : Event {
    void fire() override {}
  };
  struct Due {
    std::uint64_t order;
    Event* event;
    friend bool operator<(const Due& a, const Due& b) { return a.order > b.order; }
  };

  [[nodiscard]] std::size_t slot_of(Nanos time) const;
  [[nodiscard]] std::size_t first_slot() const;
  void insert(Event& event);
  void insert_newest();
  void spread(Event* first, bool warm);
  void insert_due(Event& event);
  void remove(Event& event);
  void empty_slot(std::size_t slot);
  bool has_due();
  Event* take_due();
  Event* take_next(Nanos limit);

  bool prefetching_ = false;
  Nanos now_ = 0;
  Nanos cursor_ = 0;  // never ahead of a pending event
  std::uint64_t scheduled_ = 0;
  std::uint64_t fired_at_cursor_ = 0;
  // The last event scheduled stays out of the wheel for a moment. Its time comes from a slow
  // random draw, and this lets the CPU start on the next event without waiting for that.
  Event* newest_ = nullptr;
  std::vector<Due> due_;  // a heap of the events at the cursor; cancelled ones are skipped

  ListEnd end_;  // a real node, so that linking needs no branch
  std::array<std::uint64_t, levels> occupied_words_{};
  std::array<std::uint64_t, slot_count / 64> occupied_slots_{};
  std::array<Event*, slot_count> slots_;
};

}  // namespace retrysim
