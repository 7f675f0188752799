// Keeps a run from writing over one of its own files. The checks come before any simulation.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "commands/output_file.hpp"
#include "commands/request.hpp"

namespace optmc::commands {

// Throws InputError if the file that `field` names is also the file of another field, however
// their paths are spelt. A device or a pipe may be named twice, as writing destroys nothing there.
void refuse_shared_file(io::Field field, const Request& request, Caller caller);

// The same for the files that a book names as its contracts, against every file that is written.
void refuse_written_contracts(std::span<const std::string> paths, const Request& request,
                              Caller caller);

// The file that `field` names, if it was given. Throws InputError if the file is shared or cannot
// be written.
std::optional<OutputFile> checked_output(io::Field field, const Request& request, Caller caller);

}  // namespace optmc::commands
