// The names of kernels, copies and calls, each kept once.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "model/by_name.h"
#include "model/id_map.h"
#include "names/kernel_class.h"
#include "names/roles.h"

namespace gpuprofile::tool {

/// A hash, so that what is sorted by it does not depend on the order of the lines.
enum NameId : uint32_t {};

template <class T>
using NameMap = IdMap<NameId, T>;

/// What the timeline needs to know of a kernel's class.
enum class Trait : uint8_t { none, fusable, optimizes };

inline Trait trait_of(std::string_view name) {
  if (is_fusable(name)) return Trait::fusable;
  return class_of(name) == KernelClass::optimizer ? Trait::optimizes : Trait::none;
}

/// Overloads share their text and some logs have no symbols, so a kernel is told by both.
struct Name {
  NameId id{};
  std::string text;
  /// Empty for all but kernels.
  std::string symbol;
  Role role = Role::compute;
  Trait trait = Trait::none;
};

class Names {
 public:
  /// The result never moves or changes, so other threads may read it while more are added.
  const Name& intern(std::string_view text, std::string_view symbol = {}) {
    const auto [id, known] = look_up(text, symbol);
    if (known != nullptr) return *known;
    const auto defined = roles_.find(symbol);
    const Role role = defined != roles_.end() ? defined->second : role_of(text);
    names_[id] = std::make_unique<Name>(
        Name{id, std::string(text), std::string(symbol), role, trait_of(text)});
    return *names_[id];
  }

  /// Before the kernel's first use, where the library writes its `symbol` line.
  void define(std::string_view symbol, std::string_view signature) {
    const Role role = role_of_signature(signature);
    if (role != Role::compute && !symbol.empty()) entry(roles_, symbol) = role;
  }

  const Name& operator[](NameId id) const { return **names_.find(id); }
  NameId id_of(std::string_view text, std::string_view symbol) const {
    return look_up(text, symbol).first;
  }
  bool contains(std::string_view text) const { return look_up(text, {}).second != nullptr; }
  size_t size() const { return names_.size(); }

 private:
  /// The first id from its hash on that is free or its own, and the name if it is there.
  std::pair<NameId, const Name*> look_up(std::string_view text, std::string_view symbol) const {
    const std::hash<std::string_view> hash;
    for (auto id = static_cast<uint32_t>(hash(symbol.empty() ? text : symbol));; ++id) {
      const auto* found = names_.find(NameId{id});
      if (found == nullptr) return {NameId{id}, nullptr};
      const Name& name = **found;
      if (name.symbol == symbol && name.text == text) return {name.id, &name};
    }
  }

  NameMap<std::unique_ptr<Name>> names_;
  /// By symbol, of those that communicate.
  ByName<Role> roles_;
};

}  // namespace gpuprofile::tool
