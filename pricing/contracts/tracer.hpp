// Turns a contract's blocks into instructions, with `if` as a select.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "optmc/contract.hpp"
#include "optmc/diagnostic.hpp"
#include "pricing/program/recorder.hpp"

namespace optmc {

// One `on NAME:` block, as far as its dates depend on it.
struct BlockOutline {
    std::string schedule;  // "dates", "expiry" or a declared schedule's name
    bool pays = false;
    bool stops = false;
    bool reads_clock = false;  // its runs differ, as it reads `time` or `count` or a state of them
    int exercises = 0;         // how many of those statements it has
    int redeems = 0;
};

// In the file's order.
std::vector<BlockOutline> blocks_of(const Contract& contract);

bool reads_initial(const Contract& contract);

// +1 if it takes the `max` of a list that depends on the prices, -1 for the `min`, and else 0.
int ranking_side_of(const Contract& contract);

// The number of places in the text at which a path can fail: a division by 0, a logarithm of a
// negative number, a payment that is not finite.
int fault_sites(const Contract& contract);

// The error for a site, from 0. It has the code "contract-fault", the file, the line and the line's
// text. `how_often` is as "on 12 of 16384 paths".
Diagnostic fault_at(const Contract& contract, int site, std::string_view how_often);

// What a contract takes from its trade. A single number is a list of one.
struct ContractInputs {
    // Every term that is not a schedule, but those that keep their defaults.
    std::map<std::string, std::vector<double>> terms;
    std::vector<double> initial;  // for each asset
    double sign = 1;
    bool single_precision = false;  // exp, log and the rest then have float's range
    double largest_payment = 0;     // a payment of a larger size is a fault

    // What `ContractTracer::accumulate_progress` gave after the dates that are past, if any are.
    std::vector<double> progress{};

    // Traces `sign` and single numbers as literals, so that the branches which they rule out are
    // left out. That shows which prices this one trade reads.
    bool as_literals = false;

    bool halts_on_faults = true;  // false where the same paths are known to have none
};

// An `exercise` or a `redeem`, as the paths meet it.
struct Offer {
    double side = 1;                         // +1 if the holder decides, and -1 if the issuer does
    Traced amount;                           // that ends the contract
    Condition goes_on;                       // the paths that have not stopped,
    Condition is_open;                       // and those of them that reach the statement
    Traced paid;                             // earlier in this run of the block
    std::function<Traced(int index)> state;  // the numbers of ContractTracer::path_states
};

// What a block, or the start, can see. Each function takes an asset's index, and may be called in
// Recorder::for_each over the assets. The tracer calls them only on branches that can be taken.
struct Observation {
    std::function<Traced(int asset)> spot;
    std::function<Traced(int asset)> low;
    std::function<Traced(int asset)> high;
    double time = 0;
    int count = 0;  // how often the block has run, this time included; 0 at the start

    // Unless the block reads the clock, one run may stand for several in a row. `count` is then
    // that of the last.
    int repeats = 1;

    std::function<Traced(int asset)> initial{};  // only for Contract::starting_later

    // Returns the paths that take an offer. Without it none does.
    std::function<Condition(const Offer& offer)> decide{};
    bool exercises_payment = false;  // the block's first `pay` is an `exercise`, and ends the block
};

// What a block did on each path. Both are the literal 0 if it has no such statement.
struct BlockResult {
    Traced paid;
    Traced stopped;  // 1 on the paths that stop in this run of the block, and 0 on the rest
};

class ContractTracer {
public:
    // Records the start, which sets each `state`. The contract and the inputs must outlive it.
    // Throws InputError, as does `run`, for a mistake that only the terms can show, such as lists
    // of different lengths.
    ContractTracer(const Contract& contract, const ContractInputs& inputs, Recorder& recorder,
                   const Observation& start);
    ContractTracer(const ContractTracer&) = delete;
    ContractTracer& operator=(const ContractTracer&) = delete;
    ~ContractTracer();

    // Throws InputError if so many calls of `run` for each block would pass the limit on tracing.
    void require_room(std::span<const std::size_t> runs) const;

    // Records one run of a block. The operations do not depend on `time` or `count`, so it may be
    // called in a loop over the dates. A count of 0 marks a run that is recorded but never happens.
    // The others must come in their true order, as the host keeps some states from run to run.
    BlockResult run(std::size_t block, const Observation& observation);

    // Call it after the last date. It gives 0, or else 1 + the site of a path's first fault. It is
    // the literal 0 if no path can fail.
    Traced fault();

    // Adds to the channels from 0 on all that a later tracer needs to go on from here, and returns
    // their number. The last is 0, or -1 after a `stop`, or 1 + the site of a fault.
    int accumulate_progress();

    // The paths that have neither stopped nor failed.
    [[nodiscard]] Condition goes_on() const;

    // How many numbers its states hold that differ from path to path.
    [[nodiscard]] int path_states() const;

    // Whether the instructions so far compare values that differ from path to path, in which case
    // the outcome may jump as a price moves.
    [[nodiscard]] bool has_cliffs() const;

private:
    class Implementation;
    std::unique_ptr<Implementation> implementation_;
};

}  // namespace optmc
