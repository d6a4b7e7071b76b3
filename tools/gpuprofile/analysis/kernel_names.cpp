#include "analysis/kernel_names.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

/// The parts of a signature, from the most telling to the least.
enum SignaturePart : uint8_t { template_types, template_numbers, parameters, scopes, parts };

struct Namesake {
  KernelSummary* kernel = nullptr;
  std::array<std::vector<std::string_view>, parts> words;
  /// Those that go between angle brackets, and the others.
  std::string arguments;
  std::string remarks;
};
using Namesakes = std::vector<Namesake*>;

void append_word(std::string& list, std::string_view word) {
  list.append(list.empty() ? "" : ", ").append(word);
}

Namesake namesake_of(KernelSummary& kernel) {
  constexpr size_t max_words = 256;
  constexpr std::string_view marks = " <>(),:*&[]{}'#";
  const std::string_view signature = kernel.signature;
  Namesake namesake{&kernel};
  int angles = 0;
  int rounds = 0;
  for (size_t at = 0, end = 0; at < signature.size(); at = std::max(end, at + 1)) {
    end = std::min(signature.find_first_of(marks, at), signature.size());
    angles += (signature[at] == '<' ? 1 : 0) - (signature[at] == '>' ? 1 : 0);
    rounds += (signature[at] == '(' ? 1 : 0) - (signature[at] == ')' ? 1 : 0);
    const std::string_view word = signature.substr(at, end - at);
    if (word.empty()) continue;
    SignaturePart part = is_digit(word[0]) || word[0] == '-' ? template_numbers : template_types;
    if (angles == 0) part = rounds > 0 ? parameters : scopes;
    if (signature.substr(end).starts_with("::") || word.starts_with("lambda")) part = scopes;
    if (namesake.words.at(part).size() < max_words) namesake.words.at(part).push_back(word);
  }
  return namesake;
}

/// Gives each its word at the first place where they differ, and goes on with those still alike.
void choose_words(Namesakes all) {
  struct Step {
    Namesakes group;
    size_t part = 0;
    size_t place = 0;
  };
  for (std::vector<Step> steps{{std::move(all)}}; !steps.empty();) {
    const auto [group, part, place] = std::move(steps.back());
    steps.pop_back();
    if (group.size() < 2 || part == parts) continue;
    std::map<std::string_view, Namesakes> by_word;
    for (Namesake* each : group) {
      const auto& words = each->words.at(part);
      by_word[place < words.size() ? words[place] : ""].push_back(each);
    }
    for (auto& [word, alike] : by_word) {
      for (Namesake* each : by_word.size() > 1 && !word.empty() ? alike : Namesakes())
        append_word(
            part == template_types || part == template_numbers ? each->arguments : each->remarks,
            word);
      steps.push_back(
          {std::move(alike), word.empty() ? part + 1 : part, word.empty() ? 0 : place + 1});
    }
  }
}

void describe_builds(const Namesakes& group) {
  const auto describe = [&](OptionalInt KernelBuild::* member, auto&& text_of) {
    const auto of = [&](const Namesake* each) {
      return each->kernel->build ? (*each->kernel->build).*member : std::nullopt;
    };
    const auto is_like_first = [&](const Namesake* each) { return of(each) == of(group.front()); };
    if (std::ranges::all_of(group, is_like_first)) return;
    for (Namesake* each : group) {
      if (const OptionalInt value = of(each)) append_word(each->remarks, text_of(*value));
    }
  };
  describe(&KernelBuild::threads, [](int64_t threads) { return counted(threads, "thread"); });
  describe(&KernelBuild::regs, [](int64_t regs) { return counted(regs, "reg"); });
  describe(&KernelBuild::smem_bytes, [](int64_t bytes) { return bytes_text(bytes); });
}

std::string full_name(const Namesake& namesake) {
  std::string name = namesake.kernel->base_name;
  if (!namesake.arguments.empty()) {
    const bool has_arguments = name.ends_with('>');
    if (has_arguments) name.pop_back();
    name += formatted("{}{}>", has_arguments ? ", " : "<", namesake.arguments);
  }
  return namesake.remarks.empty() ? name : formatted("{} [{}]", name, namesake.remarks);
}

void name_namesakes(std::vector<KernelSummary*> kernels) {
  std::ranges::sort(kernels, {}, [](const KernelSummary* kernel) {
    return std::tie(kernel->signature, kernel->symbol, kernel->build);
  });
  std::vector<Namesake> namesakes;
  namesakes.reserve(kernels.size());
  Namesakes group;
  for (KernelSummary* kernel : kernels)
    group.push_back(&namesakes.emplace_back(namesake_of(*kernel)));
  choose_words(group);
  describe_builds(group);

  std::map<std::string, int> uses;
  for (const Namesake& each : namesakes) ++uses[each.kernel->name = full_name(each)];
  std::map<std::string, int> numbered;
  for (KernelSummary* kernel : kernels) {
    if (uses[kernel->name] > 1) kernel->name += formatted(" #{}", ++numbered[kernel->name]);
  }
}

}  // namespace

void name_apart(std::span<KernelSummary> kernels) {
  std::map<std::string_view, std::vector<KernelSummary*>> by_name;
  for (KernelSummary& kernel : kernels) {
    kernel.name = kernel.base_name;
    by_name[kernel.base_name].push_back(&kernel);
  }
  for (auto& [name, namesakes] : by_name) {
    if (namesakes.size() > 1) name_namesakes(std::move(namesakes));
  }
}

}  // namespace gpuprofile::tool
