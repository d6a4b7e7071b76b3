#include "input/integrity/fingerprint.h"

#include <bit>
#include <concepts>
#include <functional>
#include <ranges>

#include "format/jsonl_fields.h"

namespace gpuprofile::tool {
namespace {

class FieldHash {
 public:
  template <class T>
  void add(const T& value) {
    if constexpr (std::integral<T> || WordEnum<T>) {
      mix(static_cast<uint64_t>(value));
    } else if constexpr (std::floating_point<T>) {
      mix(std::bit_cast<uint64_t>(value));
    } else if constexpr (std::convertible_to<T, std::string_view>) {
      mix(std::hash<std::string_view>()(value));
    } else if constexpr (requires { value.has_value(); }) {
      add(value.has_value());
      if (value) add(*value);
    } else if constexpr (std::same_as<T, Scalar>) {
      std::visit([this](const auto& held) { this->add(held); }, value);
    } else if constexpr (std::ranges::range<T>) {
      add(std::ranges::size(value));
      for (const auto& element : value) add(element);
    } else {
      const auto& [name, content] = value;
      add(name);
      add(content);
    }
  }

  Fingerprint result() const { return state_; }

 private:
  /// As in wyhash: the two halves of a 128-bit product, folded together.
  void mix(uint64_t word) {
    const __uint128_t product =
        __uint128_t{state_ ^ word ^ 0x9E3779B97F4A7C15} * 0xBF58476D1CE4E5B9;
    state_ = static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64U);
  }

  uint64_t state_ = 0;
};

}  // namespace

Fingerprint fingerprint_of(const Record& record) {
  FieldHash hash;
  hash.add(record.index());
  const auto add_fields = [&]<class R>(const R& typed) {
    if constexpr (std::derived_from<R, Operation>) {
      // These tell any two launches apart. Launches are most of a log, so the rest is spared.
      hash.add(typed.name);
      for (const OptionalInt* field :
           {&typed.id, &typed.node, &typed.stream, &typed.start_ns, &typed.gpu_ns})
        hash.add(field->value_or(-1));
    } else {
      gpuprofile::jsonl::fields(
          typed, [&](std::string_view /*key*/, const auto& field) { hash.add(field); });
    }
  };
  std::visit(add_fields, record);
  return hash.result();
}

}  // namespace gpuprofile::tool
