// An Engine whose callers can give up waiting for it, and which a forked child replaces.
#include "bindings/session.hpp"

#include <unistd.h>

#include <chrono>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

namespace optmc::bindings {

struct Session::State {
    pid_t process = ::getpid();
    std::timed_mutex mutex;
    std::atomic<std::thread::id> holder;
    std::optional<Engine> engine;
};

Session::Session(std::shared_ptr<Ranks> ranks) : ranks_(std::move(ranks)), state_(new State) {}

Session::~Session() {
    if (const State* state = state_; state->process == ::getpid()) delete state;
}

Ranks& Session::ranks() const {
    if (ranks_->size() > 1 && state_.load()->process != ::getpid()) {
        throw RunError("a forked process cannot use its parent's communicator");
    }
    return *ranks_;
}

// A forked child never touches its parent's state, which another thread may have left in mid-run.
Session::State& Session::state_of_this_process() {
    State* state = state_;
    if (state->process != ::getpid()) {
        auto fresh = std::make_unique<State>();
        if (state_.compare_exchange_strong(state, fresh.get())) state = fresh.release();
    }
    return *state;
}

void Session::in_turn(const commands::OnProgress& keep_waiting,
                      const std::function<void(Engine&)>& work) {
    State& state = state_of_this_process();
    if (state.holder == std::this_thread::get_id()) {
        throw RunError("the engine cannot be called from within one of its own runs");
    }
    std::unique_lock lock(state.mutex, std::try_to_lock);
    while (!lock && !lock.try_lock_for(std::chrono::milliseconds{200})) {
        if (keep_waiting && !keep_waiting({})) {
            throw RunError("stopped while waiting for another call to finish");
        }
    }
    const auto let_go = [](State* held) { held->holder = std::thread::id{}; };
    const std::unique_ptr<State, decltype(let_go)> held(&state);
    state.holder = std::this_thread::get_id();
    if (!state.engine) state.engine.emplace(ranks_);
    work(*state.engine);
}

}  // namespace optmc::bindings
