// What signals do to the program.
#pragma once

namespace optmc::apps {

// After this call, a closed pipe or a file-size limit makes a write fail, which can be reported,
// instead of killing the process.
void survive_failed_writes();

// From now on SIGINT, SIGTERM and SIGUSR1 only ask for a stop. A second SIGINT stops at once.
void catch_stop_signals();

bool stop_requested();

}  // namespace optmc::apps
