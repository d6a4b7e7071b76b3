#include "input/readers/jsonl_parser.h"

#include <simdjson.h>
#include <strings.h>

#include <algorithm>
#include <cmath>
#include <memory_resource>
#include <utility>

#include "format/jsonl_fields.h"
#include "input/readers/line_source.h"
#include "input/readers/plain_launch.h"
#include "input/readers/reading.h"
#include "input/readers/window_edges.h"

namespace gpuprofile::tool::jsonl {

using namespace gpuprofile::jsonl;

namespace {

namespace json = simdjson::ondemand;

// simdjson's error codes are used throughout: an exception for each foreign line would be slow.
bool ok(simdjson::error_code error) { return error == simdjson::SUCCESS; }

/// A list of these is written as an object, and any other list as an array.
template <class T>
concept Named =
    std::same_as<T, CounterValue> || std::convertible_to<typename T::first_type, std::string_view>;

/// Passes over the value of an unknown key, unless it is nested past the limit.
bool skip(json::value& value, int depth = 2) {  // NOLINT(misc-no-recursion): bounded by the limit
  json::array array;
  json::object object;
  json::value inner;
  if (ok(value.get(array))) {
    if (depth > read_limits::nesting) return false;
    for (auto element : array) {
      if (!ok(std::move(element).get(inner)) || !skip(inner, depth + 1)) return false;
    }
  } else if (ok(value.get(object))) {
    if (depth > read_limits::nesting) return false;
    for (auto field : object) {
      if (!ok(field.value().get(inner)) || !skip(inner, depth + 1)) return false;
    }
  }
  return true;
}

/// Reads a value into a member of any type that records use. Each overload is false if the value
/// is of another kind.
class Values {
 public:
  /// Ends the life of every view that was read.
  void release() { arena_.release(); }
  std::pmr::memory_resource& arena() { return arena_; }

  /// Data frames write null where a line had no such key.
  bool read_unless_null(json::value& value, auto& out) {
    json::json_type type{};
    return ok(value.type().get(type)) && (type == json::json_type::null || read(value, out));
  }

 private:
  static bool read(json::value& value, bool& out) { return ok(value.get(out)); }
  static bool read(json::value& value, double& out) { return ok(value.get(out)); }

  static bool read(json::value& value, int64_t& out) {
    if (ok(value.get(out))) return true;
    // jq and pandas write whole numbers as 1.5e+18 and 12.0.
    double real = 0;
    if (!read(value, real) || real != std::trunc(real) || std::abs(real) >= 0x1p63) return false;
    out = static_cast<int64_t>(real);
    return true;
  }

  template <std::convertible_to<std::string_view> Text>
  bool read(json::value& value, Text& out) {
    std::string_view text;
    if (!ok(value.get(text))) return false;
    assign(out, text);
    return true;
  }

  template <WordEnum E>
  static bool read(json::value& value, E& out) {
    std::string_view word;
    const bool is_text = ok(value.get(word));
    out = from_word<E>(word);
    return is_text;
  }

  bool read(json::value& value, Scalar& out) {
    return ok(value.get(out.emplace<int64_t>())) || ok(value.get(out.emplace<uint64_t>())) ||
           read(value, out.emplace<double>()) || read(value, out.emplace<std::string>());
  }

  template <class T>
  bool read(json::value& value, std::optional<T>& out) {
    return read(value, out.emplace());
  }

  template <class T, size_t size>
  bool read(json::value& value, std::array<T, size>& out) {
    size_t count = 0;
    const auto read_next = [&](json::value& each) {
      if (count == size) return false;
      return read(each, out[count++]);
    };
    return for_each_element(value, read_next) && count == size;
  }

  template <class T, class Allocator>
  bool read(json::value& value, std::vector<T, Allocator>& out) {
    out.clear();
    return for_each_element(value,
                            [&](json::value& each) { return read(each, out.emplace_back()); });
  }

  template <Named T, class Allocator>
  bool read(json::value& value, std::vector<T, Allocator>& out) {
    out.clear();
    json::object object;
    if (!ok(value.get(object))) return false;
    for (auto field : object) {
      std::string_view key;
      json::value inner;
      if (!ok(field.unescaped_key().get(key)) || !ok(field.value().get(inner))) return false;
      if (json::json_type type{}; ok(inner.type().get(type)) && type == json::json_type::null) {
        continue;
      }
      auto& [name, content] = out.emplace_back();
      assign(name, key);
      if (!read(inner, content)) return false;
    }
    return true;
  }

  template <class T>
  bool read(json::value& value, std::span<const T>& out) {
    // The list lives in the arena with its elements, and is never destroyed.
    auto& list = *std::pmr::polymorphic_allocator<>(&arena_).new_object<std::pmr::vector<T>>();
    const bool whole = read(value, list);
    out = list;
    return whole;
  }

  static bool for_each_element(json::value& value, auto&& take) {
    json::array array;
    if (!ok(value.get(array))) return false;
    for (auto element : array) {
      json::value inner;
      if (!ok(std::move(element).get(inner)) || !take(inner)) return false;
    }
    return true;
  }

  static void assign(std::string& out, std::string_view text) { out = text; }
  void assign(std::string_view& out, std::string_view text) {
    auto* kept = static_cast<char*>(arena_.allocate(text.size() + 1, 1));
    out = {kept, text.copy(kept, text.size())};
  }

  std::pmr::monotonic_buffer_resource arena_;
};

/// Steps through the keys of one object.
class Cursor {
 public:
  explicit Cursor(json::object& object) {
    failed_ = !ok(object.begin().get(at_)) || !ok(object.end().get(end_));
    load();
  }

  bool done() const { return done_; }
  bool failed() const { return failed_; }
  bool at(std::string_view key) const {
    return !done_ && field_.value_unsafe().key().unsafe_is_equal(key);
  }
  json::value& value() { return field_.value_unsafe().value(); }

  void advance(bool value_was_good) {
    failed_ = !value_was_good;
    if (!failed_) ++at_;
    load();
  }

 private:
  void load() {
    done_ = failed_ || !(at_ != end_);
    if (done_) return;
    // Built in place: copying a field that was just written stalls the processor for every key.
    new (&field_) simdjson::simdjson_result<json::field>(*at_);
    done_ = failed_ = !ok(field_.error());
  }

  json::object_iterator at_;
  json::object_iterator end_;
  simdjson::simdjson_result<json::field> field_;
  bool done_ = false;
  bool failed_ = false;
};

/// Walks the declared fields and the object's keys side by side. Keys in the writer's order take
/// one pass, and any others only take more.
template <class R>
bool read_record(json::object& object, Values& values, Line& line) {
  R& record = line.record.emplace<R>();
  Cursor cursor(object);
  while (!cursor.done()) {
    bool known = false;
    const auto offer = [&](std::string_view key, auto& member) {
      if (!cursor.at(key)) return;
      known = true;
      cursor.advance(values.read_unless_null(cursor.value(), member));
    };
    if (cursor.at("type")) cursor.advance(true);
    offer("proc", line.proc);
    fields(record, offer);
    if (!known && !cursor.done()) cursor.advance(skip(cursor.value()));
  }
  return !cursor.failed();
}

template <class... Records>
constexpr auto readers_of(std::type_identity<std::variant<Records...>> /*unused*/) {
  return std::array{&read_record<Records>...};
}
constexpr auto record_readers = readers_of(std::type_identity<Record>{});

/// In any letter case, and with blanks around it. Past the last for a type that is not known.
size_t index_of_type(std::string_view type) {
  type = take_line(type);
  const auto* found = std::ranges::find_if(type_names, [&](std::string_view name) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is given the size of both.
    return name.size() == type.size() && strncasecmp(name.data(), type.data(), name.size()) == 0;
  });
  return static_cast<size_t>(found - type_names.begin());
}

}  // namespace

struct Parser::State {
  json::parser parser;
  Values values;
  ParsedBlock parsed;

  bool add_plain_launch(std::string_view text) {
    static_assert(plain_launch_padding <= simdjson::SIMDJSON_PADDING);
    Line& line = parsed.lines.emplace_back();
    if (read_plain_launch(text, values.arena(), line.proc, std::get<Kernel>(line.record)))
      return true;
    parsed.lines.pop_back();
    return false;
  }

  /// False if the line is torn or foreign.
  bool add(std::string_view text) {
    if (!text.starts_with('{') || !text.ends_with('}')) return false;
    if (add_plain_launch(text)) return true;
    json::document document;
    json::object object;
    std::string_view type;
    if (!ok(parser.iterate(text, text.size() + simdjson::SIMDJSON_PADDING).get(document)) ||
        !ok(document.get(object)) || !ok(object["type"].get(type)) || !ok(object.reset().error())) {
      return false;
    }
    const size_t index = index_of_type(type);
    if (index == type_names.size()) return true;

    const bool whole = record_readers[index](object, values, parsed.lines.emplace_back()) &&
                       document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    if (!whole) {
      parsed.lines.pop_back();
    } else if (const std::optional edge = window_edge_in(parsed.lines.back().record)) {
      parsed.lines.push_back({parsed.lines.back().proc, *edge});
    }
    return whole;
  }
};

Parser::Parser() : state_(std::make_unique<State>()) {}
Parser::~Parser() = default;

const ParsedBlock& Parser::parse(std::string& block) {
  state_->parsed.lines.clear();
  state_->parsed.skipped = 0;
  state_->values.release();
  block.reserve(block.size() + simdjson::SIMDJSON_PADDING);
  for (std::string_view rest = block; !rest.empty();) {
    const std::string_view line = take_line(rest);
    if (line.empty() || state_->add(line)) continue;
    ++state_->parsed.skipped;
    // `cat` puts the first line of the next log straight behind a killed job's torn last line.
    const size_t next_log = line.find(R"({"type":"process",)", 1);
    if (next_log != std::string_view::npos) state_->add(line.substr(next_log));
  }
  return state_->parsed;
}

bool recognises(std::string_view head) {
  Parser parser;
  while (!head.empty()) {
    std::string line(take_line(head));
    if (!parser.parse(line).lines.empty()) return true;
  }
  return false;
}

}  // namespace gpuprofile::tool::jsonl
