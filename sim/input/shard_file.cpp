#include "sim/input/shard_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/errors.hpp"
#include "sim/input/value_formats.hpp"
#include "sim/json/json_text.hpp"

namespace retrysim {
namespace {

using namespace formats;

template <class Value>
Format<std::map<std::string, Value>> by_path(const Format<Value>& value) {
  return {map_shape(value.shape), [value](const Json& json, Reading& reading) {
            std::map<std::string, Value> values;
            for (const Json& item : json.items) values[item.key] = value.read(item, reading);
            return values;
          }};
}

Format<Shard> file_format() {
  return Object<Shard>("a shard")
      .key("format", count(), discard, "The format's number.")
      .required()
      .key("version", text(), &Shard::version, "The version of retrysim that made it.")
      .required()
      .key("shard", count(), &Shard::index, "Which part it is, from 1.")
      .required()
      .key("of", count(), &Shard::count, "How many parts there are.")
      .required()
      .key("command", list(text()), &Shard::words, "The job's command line.")
      .required()
      .key(
          "files", by_path(text()),
          [](Shard& to, auto files) { to.input.files = std::move(files); },
          "The files that it read.")
      .required()
      .key(
          "folders", by_path(list(text(), 0)),
          [](Shard& to, auto folders) { to.input.folders = std::move(folders); },
          "The folders that it read.")
      .required()
      .key("tallies", list(text(), 0), &Shard::tallies, "The results of its tasks.")
      .required()
      .key("checksum", text(), discard, "Of the tallies.")
      .required()
      .format();
}

std::string checksum(const Shard& shard) {
  std::uint64_t sum = combine(shard.index, shard.count);
  for (const std::string& tally : shard.tallies) sum = combine(sum, hash_text(tally));
  return fmt::format("{:016x}", sum);
}

class NumberReader {
 public:
  explicit NumberReader(std::string_view text) : text_(text) {}

  Wide wide() {
    const std::string_view digits = text_.substr(0, text_.find(' '));
    text_.remove_prefix(std::min(digits.size() + 1, text_.size()));
    require(!digits.empty() && digits.size() <= 34 &&
            digits.find_first_not_of("0123456789") == std::string_view::npos);
    Wide value = 0;
    for (const char digit : digits) value = value * 10 + (digit - '0');
    return value;
  }

  template <class T>
  T up_to(T max) {
    const Wide value = wide();
    require(value <= static_cast<Wide>(max));
    return static_cast<T>(value);
  }

  static void require(bool condition) {
    if (!condition) throw InputError("its results do not fit its job; make the shard again");
  }

  [[nodiscard]] bool at_end() const { return text_.empty(); }

 private:
  std::string_view text_;
};

}  // namespace

std::string shard_text(const Shard& shard) {
  Json files = Json::object();
  for (const auto& [path, text] : shard.input.files) files.set(path, text);
  Json folders = Json::object();
  for (const auto& [path, names] : shard.input.folders) {
    folders.set(path, Json::from_strings(names));
  }
  Json json = Json::object({{"format", Json::from_integer(shard_format)},
                            {"version", shard.version},
                            {"shard", Json::from_integer(shard.index)},
                            {"of", Json::from_integer(shard.count)},
                            {"command", Json::from_strings(shard.words)},
                            {"files", files},
                            {"folders", folders}});
  json.set("tallies", Json::from_strings(shard.tallies));
  json.set("checksum", checksum(shard));
  return pretty_json(json);
}

Shard parse_shard(std::string_view text, const std::string& name) {
  const Json json = parse_json(text, name);
  if (!json.has("shard") || !json.has("format")) {
    throw_mistake(json.where, "this is not a shard; make one with --shard I/N -o FILE");
  }
  if (json["format"].number > shard_format) {
    throw_mistake(
        json["format"].where,
        fmt::format("this shard has format {}, and this retrysim reads format {}; upgrade retrysim",
                    json["format"].text, shard_format));
  }
  Mistakes mistakes;
  Reading reading{mistakes};
  Shard shard = file_format().read(json, reading);
  mistakes.throw_if_any();
  if (shard.index > shard.count || json["checksum"].text != checksum(shard)) {
    throw_mistake(json.where, "this shard is damaged; make it again");
  }
  return shard;
}

std::string tally_text(const Tally& tally) {
  std::string text;
  const auto add = [&text](auto... numbers) {
    ((numbers == 0 ? text += "0 " : text += fmt::format("{} ", numbers)), ...);
  };
  add(tally.runs, tally.counts.size(), tally.fired.size());
  for (const Spread& spread : tally.counts) {
    add(spread.sum, spread.lowest, spread.highest, spread.lowest_run, spread.highest_run);
  }
  for (const std::int64_t times : tally.fired) add(times);
  for (const Histogram* histogram : {&tally.success_latency, &tally.failure_latency}) {
    const auto buckets = histogram->buckets();
    add(histogram->sum(), buckets.size());
    for (const Histogram::Bucket& bucket : buckets) add(bucket.count, bucket.largest);
  }
  add(tally.series.width(), tally.series.buckets().size());
  for (const Series::Bucket& bucket : tally.series.buckets()) {
    for (const Wide value : bucket) add(value);
  }
  text.pop_back();
  return text;
}

Tally parse_tally(std::string_view text, const CountLayout& layout) {
  constexpr std::int64_t most_events = 1'000'000'000'000'000;
  NumberReader in(text);
  Tally tally(layout);
  tally.runs = in.up_to(max_runs);
  NumberReader::require(in.wide() == layout.size());
  NumberReader::require(in.wide() == layout.outcomes());
  for (Spread& spread : tally.counts) {
    spread = {in.wide(), in.wide(), in.wide(), in.up_to(UINT32_MAX), in.up_to(UINT32_MAX)};
  }
  for (std::int64_t& times : tally.fired) times = in.up_to(most_events);
  for (Histogram* histogram : {&tally.success_latency, &tally.failure_latency}) {
    const Wide sum = in.wide();
    std::vector<Histogram::Bucket> buckets(in.up_to(std::size_t{1} << 14U));
    for (Histogram::Bucket& bucket : buckets) {
      bucket = {in.up_to(most_events / 100), in.up_to(never)};
    }
    histogram->merge(buckets, sum);
  }
  const Nanos width = in.up_to(never);
  std::vector<Series::Bucket> buckets(in.up_to(Series::max_buckets));
  for (Series::Bucket& bucket : buckets) {
    std::generate(bucket.begin(), bucket.end(), [&] { return in.wide(); });
  }
  NumberReader::require(Series::is_valid_width(width) && in.at_end());
  tally.series = {width, std::move(buckets)};
  return tally;
}

}  // namespace retrysim
