// Each command is a file of its name here, and a row in this list.
#pragma once

#include <vector>

#include "cli/command.h"

namespace gpuprofile::tool {

Command run_command();
Command report_command();
Command top_command();
Command diff_command();
Command env_command();
Command doctor_command();
Command metrics_command();
Command check_command();
Command export_command();
Command start_command();
Command stop_command();
Command gather_command();
Command nvprof_command();

/// In the order in which help lists them.
inline std::vector<Command> all_commands() {
  return {
      run_command(),      //
      report_command(),   //
      top_command(),      //
      diff_command(),     //
      env_command(),      //
      doctor_command(),   //
      metrics_command(),  //
      check_command(),    //
      export_command(),   //
      start_command(),    //
      stop_command(),     //
      gather_command(),   //
      nvprof_command(),   //
  };
}

}  // namespace gpuprofile::tool
