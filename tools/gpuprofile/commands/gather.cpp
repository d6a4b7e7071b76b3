// gpuprofile gather
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/text.h"
#include "cli/output.h"
#include "commands/all_commands.h"
#include "input/folder_listing.h"
#include "sink/scratch.h"
#include "text/columns.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

/// False if it is the user's own, so that logs which should have moved may be in it.
bool pass_over(const UnlistedFolder& folder) {
  tell(folder.problem());
  struct stat status{};
  return lstat(folder.path.c_str(), &status) == 0 && status.st_uid != geteuid();
}

/// False if a log that should have moved has not.
bool gather_one(const std::string& path) {
  const std::string log = path.substr(0, path.size() - Ticket::suffix.size());
  const std::unique_ptr<Ticket> ticket = Ticket::take_up(path);
  const int error = ticket ? ticket->gather() : errno;
  if (error == 0) {
    print(formatted("{} -> {}\n", printable(log), printable(ticket->destination())));
  } else if (ticket && error != ENODATA) {
    tell(formatted("{} stays, since it cannot be moved to {}: {}.", log, ticket->destination(),
                   error_text(error)));
    return false;
  } else if (error == EWOULDBLOCK) {
    tell(formatted("{} stays, since its process is still running.", log));
  } else if (error == EPERM) {
    tell(formatted("{} stays, since it is not a file of yours. Its owner can gather it.", log));
  } else if (error != ENODATA && error != ENOENT) {
    tell(formatted("{} stays, since {} does not say where it belongs: {}.", log, path,
                   error_text(error)));
    return false;
  }
  return true;
}

int gather_logs(const Arguments& arguments) {
  if (arguments.operands.empty())
    throw Refusal(
        "gather needs the folder that [log] scratch named, as in `gpuprofile gather /tmp/logs`.");
  bool all_moved = true;
  for (const std::string& folder : arguments.operands) {
    const auto [tickets, unlisted] = list_folder(
        folder, Depth::all, [](const std::string& path) { return path.ends_with(Ticket::suffix); });
    if (tickets.empty() && unlisted.empty())
      tell(formatted("no log in {} waits to be gathered.", folder));
    for (const std::filesystem::path& ticket : tickets) all_moved &= gather_one(ticket);
    for (const UnlistedFolder& inner : unlisted) all_moved &= pass_over(inner);
  }
  return all_moved ? status_fine : status_refused;
}

}  // namespace

Command gather_command() {
  return {
      .name = "gather",
      .summary = "Move the logs that were left in a scratch folder to their places",
      .operands = {.name = "FOLDERS",
                   .help = "Scratch folders on this host, or folders above them"},
      .examples = {"gpuprofile gather /tmp/gpuprofile-logs",
                   "srun --ntasks-per-node 1 gpuprofile gather /local/$USER"},
      .run = gather_logs,
  };
}

}  // namespace gpuprofile::tool
