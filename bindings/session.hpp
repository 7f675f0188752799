// An Engine whose callers can give up waiting for it, and which a forked child replaces.
#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "commands/job.hpp"
#include "optmc/engine.hpp"

namespace optmc::bindings {

class Session {
public:
    explicit Session(std::shared_ptr<Ranks> ranks = std::make_shared<SingleRank>());
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    // Throws RunError in a forked child if there are several ranks, as the child is not one of
    // them.
    [[nodiscard]] Ranks& ranks() const;

    // While other threads have the engine, `keep_waiting` is given an empty Progress now and then.
    // Throws RunError if it returns false.
    void in_turn(const commands::OnProgress& keep_waiting,
                 const std::function<void(Engine&)>& work);

private:
    struct State;
    State& state_of_this_process();

    std::shared_ptr<Ranks> ranks_;
    std::atomic<State*> state_;  // owned, but only by the process that made it
};

}  // namespace optmc::bindings
