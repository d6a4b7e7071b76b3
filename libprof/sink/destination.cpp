#include "sink/destination.h"

#include <cerrno>
#include <utility>

#include "base/text.h"
#include "sink/log_name.h"
#include "sink/messages.h"

namespace gpuprofile {

Destination::Destination(Placement placement, Notify notify,
                         std::function<void(std::string)> opened)
    : placement_(std::move(placement)),
      notify_(std::move(notify)),
      opened_(std::move(opened)),
      wanted_(placement_.name),
      compression_(wanted_) {
  if (!placement_.scratch.empty() && !names_a_stream(absolute(wanted_))) use_scratch();
}

void Destination::use_scratch() {
  ticket_ = Ticket::issue(absolute(placement_.scratch), placement_.proc, absolute(wanted_));
  if (ticket_) {
    wanted_ = ticket_->log();
  } else {
    const std::string cause = error_text(errno);
    notify_(messages::scratch_unwritable({excerpt(placement_.scratch), cause, excerpt(wanted_)}));
  }
}

void Destination::gather(int64_t deadline_ns) {
  if (!ticket_) return;
  file_.reset();
  const int error = ticket_->gather(deadline_ns);
  if (error == ENODATA) return;
  if (error != 0) {
    const std::string cause = error == ETIMEDOUT ? "its disk is too slow" : error_text(error);
    return notify_(messages::not_gathered({name_, cause, placement_.scratch}));
  }
  const bool has_its_name = ticket_->destination() == absolute(placement_.name);
  if (!has_its_name)
    notify_(messages::log_name_taken({placement_.name, "exists", ticket_->destination()}));
  announce(has_its_name ? placement_.name : ticket_->destination());
}

void Destination::release_descriptor() {
  if (file_) file_->release_descriptor();
}

bool Destination::write(std::string_view lines, std::string_view essential) {
  if (!append([&] { return compression_.pack(lines); })) return false;
  essential_ += essential;
  return true;
}

bool Destination::write_end(std::string_view line) {
  const std::string bytes = compression_.pack_end(line);
  return append([&] { return std::string_view(bytes); });
}

bool Destination::append(const std::function<std::string_view()>& bytes) {
  const auto attempt = [&] {
    int error = begin_file();
    const std::string_view packed = error == 0 ? bytes() : "";
    if (error == 0) error = file_->append(packed);
    if (error == 0) size_bytes_ += std::ssize(packed);
    if (error == LogFile::gone) file_.reset();
    return error;
  };
  int error = attempt();
  if (error == LogFile::gone) error = attempt();
  if (error != 0 && !std::exchange(complained_, true)) {
    notify_(messages::log_unwritable(
        {excerpt(file_ ? name_ : wanted_), error_text(error == LogFile::gone ? ESTALE : error)}));
  }
  return error == 0;
}

/// Opens a file if there is none, and repeats in it the lines that later ones depend on.
int Destination::begin_file() {
  if (!file_) {
    if (const int error = open()) return error;
    lacks_essential_ = !essential_.empty();
  }
  if (!lacks_essential_) return 0;
  const int error = file_->append(compression_.pack(essential_));
  lacks_essential_ = error != 0;
  return error;
}

int Destination::open() {
  std::string name = wanted_;
  LogFile::Opened opened =
      LogFile::open(absolute(name), placement_.mode, compression_, placement_.reuse);
  const std::string_view taken = opened.taken;
  if (!taken.empty()) {
    name = sibling_name(name, placement_.proc + (files_ > 0 ? "-" + std::to_string(files_) : ""));
    opened = LogFile::open(absolute(name), placement_.mode, compression_, placement_.reuse);
  }
  if (!opened.file) return opened.error != 0 ? opened.error : EEXIST;

  file_ = std::move(opened.file);
  size_bytes_ += file_->size_bytes();
  if (files_++ > 0) {
    notify_(messages::log_restarted({name_, name}));
  } else if (!taken.empty()) {
    notify_(messages::log_name_taken({wanted_, taken, name}));
  }
  if (name != name_) announce(std::move(name));
  return 0;
}

void Destination::announce(std::string name) {
  name_ = std::move(name);
  opened_(name_);
  // A stream cannot be read back.
  if (placement_.index.empty() || (file_ && file_->is_stream())) return;
  const std::string line = placement_.proc + " " + absolute(name_) + "\n";
  if (const int error = append_shared_line(absolute(placement_.index), placement_.mode, line)) {
    notify_(messages::index_unwritable({placement_.index, error_text(error)}));
  }
}

}  // namespace gpuprofile
