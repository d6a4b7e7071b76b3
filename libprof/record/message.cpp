#include "record/message.h"

namespace gpuprofile {

Note Message::operator()(std::initializer_list<std::string_view> arguments) const {
  Note note{.level = level, .code = std::string(code)};
  std::string_view rest = text;
  for (const std::string_view argument : arguments) {
    const size_t slot = rest.find("{}");
    if (slot == std::string_view::npos) break;
    note.text.append(rest.substr(0, slot)).append(argument);
    rest.remove_prefix(slot + 2);
  }
  note.text.append(rest);
  return note;
}

}  // namespace gpuprofile
