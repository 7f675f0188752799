// The steps of a book's risk: its tables, a pass for the tails, a pass for what each contract adds
// to them, and the check of the tables.
#pragma once

#include "engine/problems/risk_problem.hpp"
#include "engine/risk/tables.hpp"
#include "engine/run/driver.hpp"

namespace optmc {

// Each step is collective, and they are taken in this order. The arguments must outlive it.
class RiskRun {
public:
    RiskRun(std::span<const BookEntry> book, const RiskRequest& request, const Settings& settings,
            Revaluer& revaluer)
        : book_(book),
          request_(request),
          settings_(settings),
          revaluer_(revaluer),
          tables_(request, revaluer) {}

    const Problem& prepare(Arithmetic arithmetic);

    // Throws RunError if the two passes disagree.
    RiskResult play(const Job& job, Checkpoint& checkpoint, Ranks& ranks, DeviceGroup& devices);

    void check_tables(RiskResult& result);

private:
    std::span<const BookEntry> book_;
    const RiskRequest& request_;
    const Settings& settings_;
    Revaluer& revaluer_;
    RiskTables tables_;
    double table_seconds_ = 0;
    std::optional<RiskProblem> problem_;
    std::vector<ScenarioMoves> worst_;
};

}  // namespace optmc
