// An Engine whose callers can give up waiting for it, and which a forked child replaces.
#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "optmc/engine.hpp"

namespace optmc::bindings {

using OnProgress = std::function<bool(const Progress&)>;

class Session {
public:
    explicit Session(std::shared_ptr<Ranks> ranks = std::make_shared<SingleRank>());
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    // Throws RunError in a forked child, which is not one of several ranks.
    [[nodiscard]] Ranks& ranks() const;

    // While other threads have the engine, `keep_waiting` is given an empty Progress now and then.
    // Throws RunError if it returns false.
    void in_turn(const OnProgress& keep_waiting, const std::function<void(Engine&)>& work);

private:
    struct State;
    State& state_of_this_process();

    std::shared_ptr<Ranks> ranks_;
    std::atomic<State*> state_;  // owned, but only by the process that made it
};

}  // namespace optmc::bindings
