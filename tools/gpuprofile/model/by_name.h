// A map from names that is searched without making a string.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace gpuprofile::tool {

template <class T>
using ByName = std::map<std::string, T, std::less<>>;

/// Made if it is not there.
template <class T>
T& entry(ByName<T>& map, std::string_view name) {
  const auto found = map.find(name);
  return found != map.end() ? found->second : map[std::string(name)];
}

}  // namespace gpuprofile::tool
