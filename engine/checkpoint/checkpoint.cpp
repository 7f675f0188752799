#include "engine/checkpoint/checkpoint.hpp"

#include <fmt/format.h>

#include <utility>

#include "engine/cuda/gpu.hpp"
#include "engine/run/exchange.hpp"

namespace optmc {

Checkpoint::Checkpoint(const Settings& settings, Ranks& ranks) : settings_(settings) {
    all_or_none(ranks, [&] {
        if (ranks.rank() == 0 && !settings.checkpoint.empty()) open();
    });
    broadcast(ranks, arithmetic_);
}

void Checkpoint::open() {
    saved_ = files_.emplace(settings_.checkpoint).read_current();
    const std::optional<Versions> versions = saved_versions();
    if (!versions) return;
    const std::string name = settings_.checkpoint.string();
    if (versions->format > checkpoint_format || versions->arithmetic > arithmetic_) {
        throw InputError(
            {.code = "later-version",
             .field = "checkpoint",
             .message = fmt::format("{} is from a later version of optmc (format {} and arithmetic "
                                    "{}, where this one knows {} and {}): resume it with that "
                                    "version; it is left as it is",
                                    name, versions->format, versions->arithmetic, checkpoint_format,
                                    arithmetic_)});
    }
    arithmetic_ = versions->arithmetic;
}

void Checkpoint::warn_of_corrections(const Problem& problem) {
    for (Arithmetic i = arithmetic_ - 1; i < corrections.size(); ++i) {
        if (!problem.needs(Correction{i}, settings_)) continue;
        warn(
            "old-arithmetic",
            fmt::format("the checkpoint {} finishes as it began, without this later correction: {}",
                        settings_.checkpoint.string(), corrections.at(i)));
    }
}

// If the file is damaged, this returns its fallback's versions, and load() reports the damage.
std::optional<Versions> Checkpoint::saved_versions() const {
    if (!files_ || !saved_) return std::nullopt;
    const std::optional<Versions> current = versions_of(*saved_);
    return current ? current : versions_of(files_->read_previous().value_or(""));
}

RunState Checkpoint::load(const Job& job, Backend backend) {
    if (!files_) return {};
    identity_ = identity_of(job, backend);
    const std::optional<std::string> bytes = std::exchange(saved_, std::nullopt);
    if (!bytes) return {};
    resumed_ = true;
    unsaved_ = false;
    warn_of_corrections(job.problem);

    const std::string name = settings_.checkpoint.string();
    std::string damage;
    try {
        return decode(*bytes, job, identity_);
    } catch (const MalformedBytes& error) {
        damage = error.what();
    }
    std::string fallback = "there is no fallback";
    if (const std::optional<std::string> previous = files_->read_previous()) {
        try {
            RunState state = decode(*previous, job, identity_);
            files_->restore_previous();
            warn("damaged", fmt::format("the checkpoint {0} was damaged ({1}): it is set aside as "
                                        "{0}.bad, and the run resumed from {0}.prev",
                                        name, damage));
            return state;
        } catch (const MalformedBytes& error) {
            fallback = fmt::format("so is its fallback ({})", error.what());
        }
    }
    throw InputError({.code = "damaged",
                      .field = "checkpoint",
                      .message = fmt::format("{} is damaged ({}), and {}; it is left as it is: "
                                             "remove it to start again, or name another file",
                                             name, damage, fallback)});
}

void Checkpoint::warn(const char* code, std::string text) {
    warnings_.push_back({.code = code, .field = "checkpoint", .message = std::move(text)});
}

void Checkpoint::save(const RunState& state) {
    if (!files_ || !unsaved_) return;
    const cuda::Marker marker("checkpoint");
    files_->replace(encode(arithmetic_, identity_, state));
    unsaved_ = false;
    since_saved_ = {};
}

void Checkpoint::save_when_due(const RunState& state) {
    if (since_saved_.seconds() >= settings_.checkpoint_every) save(state);
}

bool Checkpoint::save_last(const RunState& state) {
    try {
        save(state);
    } catch (const RunError& error) {
        warn("unsaved", error.what());
        return false;
    }
    return true;
}

}  // namespace optmc
