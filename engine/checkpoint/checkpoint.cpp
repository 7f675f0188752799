#include "engine/checkpoint/checkpoint.hpp"

#include <fmt/format.h>

#include "engine/cuda/gpu.hpp"
#include "engine/serial/bytes.hpp"

namespace optmc {

Checkpoint::Checkpoint(const Job& job, Backend backend) : job_(job) {
    if (job.settings.checkpoint.empty()) return;
    files_.emplace(job.settings.checkpoint);
    identity_ = identity_of(job, backend);
}

RunState Checkpoint::load() {
    if (!files_) return {};
    const std::optional<std::string> bytes = files_->read_current();
    if (!bytes) return {};
    resumed_ = true;
    unsaved_ = false;

    const std::string name = job_.settings.checkpoint.string();
    std::string damage;
    try {
        return decode(*bytes, job_, identity_);
    } catch (const MalformedBytes& error) {
        damage = error.what();
    }
    std::string fallback = "there is no fallback";
    if (const std::optional<std::string> previous = files_->read_previous()) {
        try {
            RunState state = decode(*previous, job_, identity_);
            files_->restore_previous();
            warnings_.push_back(fmt::format(
                "the checkpoint {0} was damaged ({1}): it is set aside as {0}.bad, and the run "
                "resumed from {0}.prev",
                name, damage));
            return state;
        } catch (const MalformedBytes& error) {
            fallback = fmt::format("so is its fallback ({})", error.what());
        }
    }
    throw InputError("checkpoint",
                     fmt::format("{} is damaged ({}), and {}; it is left as it is: remove it to "
                                 "start again, or name another file",
                                 name, damage, fallback));
}

void Checkpoint::save(const RunState& state) {
    if (!files_ || !unsaved_) return;
    const cuda::Marker marker("checkpoint");
    files_->replace(encode(identity_, state));
    unsaved_ = false;
    since_saved_ = {};
}

void Checkpoint::save_when_due(const RunState& state) {
    if (since_saved_.seconds() >= job_.settings.checkpoint_every) save(state);
}

bool Checkpoint::save_last(const RunState& state, std::vector<std::string>& warnings) {
    warnings.insert(warnings.end(), warnings_.begin(), warnings_.end());
    try {
        save(state);
    } catch (const RunError& error) {
        warnings.emplace_back(error.what());
        return false;
    }
    return true;
}

}  // namespace optmc
