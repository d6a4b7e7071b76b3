#include <algorithm>
#include <array>

#include "report/views/view.h"

namespace gpuprofile::tool {
namespace {

constexpr std::array table = {
    View{"kernel", &views::kernel},    //
    View{"range", &views::range},      //
    View{"step", &views::step},        //
    View{"gap", &views::gap},          //
    View{"memory", &views::memory},    //
    View{"rank", &views::rank},        //
    View{"job", &views::job},          //
    View{"user", &views::user},        //
    View{"program", &views::program},  //
};

}  // namespace

std::span<const View> all_views() { return table; }

const View* view_named(std::string_view name) {
  const auto* found = std::ranges::find(table, name, &View::name);
  return found == table.end() ? nullptr : found;
}

}  // namespace gpuprofile::tool
