#include "sim/engine/event_queue.hpp"

#include <functional>
#include <random>
#include <set>

#include "sim/engine/errors.hpp"
#include "tests/support/catch.hpp"

namespace retrysim {
namespace {

struct Callback final : Event {
  std::function<void()> action;
  void fire() override { action(); }
};

TEST_CASE("the wheel fires events in the order of a sorted set") {
  using Entry = std::tuple<Nanos, Rank, int, std::size_t>;  // time, rank, sequence, event
  EventQueue queue;
  for (unsigned seed = 1; seed <= 60; ++seed) {
    std::mt19937_64 random(seed);
    std::vector<Callback> events(200);
    std::vector<Entry> entries(events.size());
    std::set<Entry> oracle;
    int sequence = 0;
    int fired = 0;
    bool in_order = true;
    const auto stir = [&] {
      const std::size_t i = random() % events.size();
      if (events[i].is_scheduled()) oracle.erase(entries[i]);
      queue.cancel(events[i]);
      if (random() % 8 == 0) return;
      const auto delay = static_cast<Nanos>(random() % (std::uint64_t{1} << random() % (seed + 2)));
      entries[i] = {saturating_add(queue.now(), delay), static_cast<Rank>(random() % 3), ++sequence,
                    i};
      if (std::get<0>(entries[i]) != never) oracle.insert(entries[i]);
      queue.schedule(events[i], std::get<0>(entries[i]), std::get<1>(entries[i]));
    };
    for (std::size_t i = 0; i < events.size(); ++i) {
      events[i].action = [&, i] {
        in_order =
            in_order && *oracle.begin() == entries[i] && queue.now() == std::get<0>(entries[i]);
        oracle.erase(entries[i]);
        if (++fired < 3000) {
          stir();
          stir();
        }
      };
      stir();
    }
    // Odd seeds stop halfway, so that the next starts from a reset.
    while (!oracle.empty() && (seed % 2 == 0 || fired < 1000)) {
      in_order = in_order && queue.next_time() == std::get<0>(*oracle.begin());
      const Nanos limit = std::min(
          never - 1, saturating_add(queue.next_time(), static_cast<Nanos>(random() % 5000)));
      queue.advance_to(limit);
      in_order = in_order && queue.next_time() > limit;
      if (fired < 3000) stir();
    }
    CAPTURE(seed);
    CHECK(in_order);
    CHECK(fired >= 1000);
    queue.reset();
    CHECK(queue.next_time() == never);
  }
}

TEST_CASE("an event at never does not fire") {
  EventQueue queue;
  Callback event;
  queue.schedule_in(event, never, 0);
  CHECK_FALSE(event.is_scheduled());
  CHECK(queue.next_time() == never);
}

TEST_CASE("ten million events at one instant stop the run") {
  EventQueue queue;
  Callback event;
  event.action = [&] { queue.schedule_in(event, 0, 0); };
  queue.schedule(event, second, 0);
  CHECK_THROWS_WITH(queue.run_through(minute), has_text("ten million events happened at 1s"));
}

}  // namespace
}  // namespace retrysim
