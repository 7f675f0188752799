#include "engine/checkpoint/checkpoint.hpp"

#include <fmt/format.h>

#include <utility>

#include "engine/cuda/gpu.hpp"
#include "engine/results/warnings.hpp"
#include "engine/run/exchange.hpp"

namespace optmc {

Checkpoint::Checkpoint(const Settings& settings, Ranks& ranks)
    : settings_(settings), saves_early_(ranks.size() > 1) {
    on_rank_0(ranks, [&] {
        if (!settings.checkpoint.empty()) open();
    });
    broadcast(ranks, arithmetic_);
}

void Checkpoint::open() {
    saved_ = files_.emplace(settings_.checkpoint).read_current(checkpoint_magic);
    const std::optional<Versions> versions = saved_versions();
    if (!versions) return refuse_other_file();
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
        if (problem.needs(Correction{i}, settings_))
            warnings_.push_back(lacks_correction(settings_, Correction{i}));
    }
}

// For a file that no fallback can stand in for.
void Checkpoint::refuse_other_file() const {
    if (!saved_ || saved_->starts_with(checkpoint_magic)) return;
    throw InputError({.code = "unreadable",
                      .field = "checkpoint",
                      .message = fmt::format(
                          "{} is not a checkpoint{}, and is left as it is: name a "
                          "new file, or one that a run has saved",
                          settings_.checkpoint.string(), saved_->empty() ? " (it is empty)" : "")});
}

// If the file is damaged, this returns its fallback's versions, and load() reports the damage.
std::optional<Versions> Checkpoint::saved_versions() const {
    if (!files_ || !saved_) return std::nullopt;
    const std::optional<Versions> current = versions_of(*saved_);
    return current ? current : versions_of(files_->read_previous(checkpoint_magic).value_or(""));
}

RunState Checkpoint::load(const Job& job, Backend backend) {
    if (!files_) return {};
    identity_ = identity_of(job, backend);
    if (!saved_) return {};
    resumed_ = true;
    unsaved_ = false;
    warn_of_corrections(job.problem);

    const std::string name = settings_.checkpoint.string();
    std::string damage;
    try {
        RunState state = decode(*saved_, job, identity_);
        saved_.reset();
        return state;
    } catch (const MalformedBytes& error) {
        damage = error.what();
    }
    std::string fallback = "there is no fallback";
    const std::string previous = files_->read_previous(checkpoint_magic).value_or("");
    try {
        if (previous.starts_with(checkpoint_magic)) {
            RunState state = decode(previous, job, identity_);
            warn("damaged", fmt::format("the checkpoint {} was damaged ({}): it is set aside as "
                                        "{}, and the run resumed from {}",
                                        name, damage, files_->set_aside_for(previous).string(),
                                        files_->previous().string()));
            return state;
        }
    } catch (const MalformedBytes& error) {
        fallback = fmt::format("so is its fallback ({})", error.what());
    } catch (const InputError&) {
        fallback = "its fallback is from a different job";
    }
    refuse_other_file();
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
    files_->replace(encode(arithmetic_, identity_, state), header_of(arithmetic_, identity_));
    unsaved_ = false;
    since_saved_ = {};
}

void Checkpoint::save_when_due(const RunState& state) {
    const double waited = since_saved_.seconds();
    if (waited >= settings_.checkpoint_every ||
        (saves_early_ && 2 * waited >= since_opened_.seconds()))
        save(state);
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
