// What a job returns. Every number is finite; what does not exist is an empty optional.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "optmc/diagnostic.hpp"
#include "optmc/settings.hpp"

namespace optmc {

// A 95% confidence interval.
struct Interval {
    double low = 0;
    double high = 0;
};

// The statistics of the discounted payoff per unit or, in risk, of a book's loss.
struct PayoffStatistics {
    double min = 0;
    double max = 0;
    double mean = 0;
    std::optional<double> stdev{};  // none for one path
};

// The statistics of a position's loss: quantity * multiplier * (premium - discounted payoff).
struct LossStatistics {
    double min = 0;
    double max = 0;
    double mean = 0;
};

struct Tail {
    double confidence = 0;
    double var = 0;                          // the ceil(confidence * paths)-th smallest loss
    std::optional<Interval> var_interval{};  // none when there are too few paths to bound it
    double es = 0;                           // the mean of the worst (1 - confidence) * paths
    std::optional<double> es_std_error{};
};

struct Greek {
    double value = 0;
    std::optional<double> std_error{};
    std::optional<double> closed_form{};
};

struct UnderlyingGreeks {
    std::string underlying{};
    Greek delta{};
    Greek vega{};
    std::vector<Greek> gamma{};  // with each of the trade's underlyings, in their order
};

// The Greeks are per unit. With several underlyings, delta, gamma and vega are the sums of theirs.
struct Greeks {
    Greek delta;
    Greek gamma;
    Greek vega;                                     // per 1.00 of vol
    Greek theta;                                    // per year
    Greek rho;                                      // per 1.00 of rate
    std::vector<UnderlyingGreeks> by_underlying{};  // only with several underlyings
};

// The derivative of a unit price by one number of the market or the model.
struct Sensitivity {
    // "spot", "vol", "rate", "dividend", "cash_dividend", "correlation", or a model's field.
    std::string input{};
    std::string underlying{};          // empty for a rate, and if the trade names none
    std::string other{};               // a correlation's second underlying
    std::string currency{};            // of a rate, if it has one
    std::optional<double> maturity{};  // in years: of a pillar, a quote or an ex-date
    std::optional<double> strike{};    // of a quote, as a price
    double value = 0;                  // per 1.00 of the input
    std::optional<double> std_error{};

    // The error by batches of paths: their squares add up to that of `std_error`. Rows share their
    // paths, so a sum of rows has the sum of these. It is empty where the error is 0 or unknown.
    std::vector<double> error_parts{};
};

// What a contract is expected to do on one of its dates.
struct CashFlow {
    double time = 0;     // in years
    double payment = 0;  // the mean over all paths, per unit and not discounted
    double stopped = 0;  // the share of all paths that `stop` on this date
};

// Who may end a trade early.
enum class Rights {
    holder,  // by `exercise`: the price is a lower bound, and the dual one is `upper_bound`
    issuer,  // by `redeem`: the price is an upper bound, and the dual one is `lower_bound`
    both,    // the price is no bound, and there is no dual one
};

struct ExerciseDate {
    double time = 0;       // in years
    double exercised = 0;  // the share of all paths that the holder ends on this date,
    double redeemed = 0;   // and that the issuer does
};

// How the fitted policy does on the priced paths. For an American, the bounds are those of the
// Bermudan that stands in for it.
struct EarlyExercise {
    Rights rights = Rights::holder;
    double probability = 0;               // of an end before expiry, by either right
    std::optional<double> mean_time{};    // in years, of the paths that end so
    std::optional<double> upper_bound{};  // these four only with Settings::upper_bound
    std::optional<double> upper_std_error{};
    std::optional<double> lower_bound{};
    std::optional<double> lower_std_error{};
    std::uint64_t training_paths = 0;  // 0 if ending early can never pay, so nothing was fitted
    std::vector<ExerciseDate> dates{};
};

// The numbers of one position.
struct Valuation {
    double price = 0;
    std::optional<double> std_error{};
    std::optional<Interval> price_interval{};
    std::optional<double> closed_form{};
    std::optional<double> z_score{};
    std::uint64_t paths = 0;  // 0, and no figures, where a stopped batch never reached a position
    bool complete = false;
    PayoffStatistics payoff{};
    LossStatistics loss{};
    std::vector<Tail> tails{};  // in the order of Settings::confidence
    std::optional<Greeks> greeks{};
    std::uint64_t digest = 0;  // hashes the paths, the payoff's statistics, and each var and es
    std::vector<std::string> warnings{};
    std::uint64_t full_digest = 0;            // hashes every simulated figure
    std::vector<Diagnostic> diagnostics{};    // the warnings as data, in the same order
    std::vector<CashFlow> cash_flows{};       // a contract's, by date
    std::optional<EarlyExercise> exercise{};  // of a simulated trade that may end early
    // A `formula` has errors of 0 and no tails. Its `paths` and its digests mean nothing.
    PricingMethod method = PricingMethod::monte_carlo;
    // With Settings::sensitivities, unless a warning says why not. A row that is 0 is left out.
    std::optional<std::vector<Sensitivity>> sensitivities{};
};

struct RankSeconds {
    double min = 0;
    double max = 0;
    double mean = 0;
};

// Where rank 0's wall time went, in seconds.
struct Phases {
    double simulation = 0;
    double selection = 0;      // selecting the quantiles
    double copies = 0;         // between host and GPU
    double communication = 0;  // between ranks, waiting included
    // Simulation, selection and copies on the GPU, by CUDA events.
    std::optional<double> gpu_events{};
};

enum class Ending { finished, cancelled, time_limit };

// How the job ran. The hardware is rank 0's.
struct RunInfo {
    Backend backend = Backend::cpu;  // never automatic
    Isa isa = Isa::scalar;           // never automatic
    unsigned threads = 1;
    int ranks = 1;
    std::vector<int> gpus{};
    std::optional<unsigned> block_size{};
    std::optional<unsigned> grid_size{};
    double seconds = 0;          // the whole simulation, quantiles included, start-up not
    double startup_seconds = 0;  // starting CUDA, in this call
    double paths_per_second = 0;
    RankSeconds rank_seconds{};  // spent simulating
    Phases phases{};
    Ending ending = Ending::finished;
    std::uint64_t resumed_paths = 0;  // taken from a checkpoint
    bool unsaved = false;             // the last save of the checkpoint failed; a warning says why
    unsigned retries = 0;             // rounds redone after a failed self-check
    unsigned replays = 0;             // positions redone because a tail bracket missed
    unsigned kernels_compiled = 0;    // by the GPU's driver, in this call
    double compile_seconds = 0;       // a part of `seconds`
};

// What Engine::price returns. Its warnings are the position's and then the run's.
struct Result : Valuation {
    RunInfo run{};
};

// What Engine::batch returns.
struct BatchResult {
    std::vector<Valuation> positions{};   // in the order given
    std::vector<std::string> warnings{};  // about the run; each position has its own
    RunInfo run{};
    std::vector<Diagnostic> diagnostics{};  // the warnings as data, in the same order
};

}  // namespace optmc
