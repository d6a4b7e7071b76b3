#include "html/flames.h"

#include <algorithm>

namespace gpuprofile::tool::html {
namespace {

constexpr size_t max_flames = 6'000;

struct Flame {
  Total ns = 0;
  OriginId origin{};
  std::string_view text;
  std::string_view symbol;
};

std::vector<Total> numbers_of(std::vector<Flame> flames, const Places& places, Glossary& glossary) {
  std::ranges::sort(flames, {}, [](const Flame& flame) {
    return std::tuple(-flame.ns, flame.origin, flame.text);
  });
  std::vector<Total> numbers;
  Total rest_ns = 0;
  for (const auto& [ns, id, text, symbol] : flames) {
    if (numbers.size() >= 3 * max_flames) {
      rest_ns += ns;
      continue;
    }
    const Origin& origin = places.origin(id);
    for (const CreditedStack& stack : places.stacks_of(origin)) {
      if (const Total part_ns = stack.portion.of(ns); part_ns > 0) {
        numbers.insert(numbers.end(), {glossary.stacks().site_of(stack, origin.symbol()),
                                       glossary.label_of(text, symbol), part_ns});
      }
    }
  }
  if (rest_ns > 0) numbers.insert(numbers.end(), {Glossary::left_out, Glossary::left_out, rest_ns});
  return numbers;
}

}  // namespace

void write_flames(JsonWriter& out, const Profile& profile, Glossary& glossary) {
  std::vector<Flame> work;
  for (const auto& [origin, total] : profile.get<WorkByOrigin>().totals()) {
    const Name& name = *profile.origins()[origin].name;
    work.push_back({total.gpu_ns, origin, name.text, name.symbol});
  }
  std::vector<Flame> idle;
  for (const auto& [origin, causes] : profile.get<Timeline>().idle().by_origin()) {
    for (const CauseRow& row : all_causes) {
      if (causes[row.cause] > 0) idle.push_back({causes[row.cause], origin, row.name});
    }
  }
  out.key("work").list(numbers_of(std::move(work), profile.places(), glossary));
  out.key("idle").list(numbers_of(std::move(idle), profile.places(), glossary));
}

}  // namespace gpuprofile::tool::html
