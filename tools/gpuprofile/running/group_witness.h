// Tells a signal for this process alone from one for its whole group.
#pragma once

#include <sys/types.h>

namespace gpuprofile::tool {

/// Ctrl-C, `timeout` and batch schedulers signal a whole group, the program included, so passing
/// their signal on would deliver it twice. A signal does not say whom else it was sent to. This is
/// an idle process in the group that can be asked whether it was sent one too.
class GroupWitness {
 public:
  /// The signals to be asked about must be blocked already.
  GroupWitness();
  ~GroupWitness();
  GroupWitness(const GroupWitness&) = delete;
  GroupWitness& operator=(const GroupWitness&) = delete;

  /// False as well if the witness could not be started, or is gone.
  bool also_got(int signal) const;

 private:
  pid_t pid_ = -1;
  int socket_ = -1;
};

}  // namespace gpuprofile::tool
