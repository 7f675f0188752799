// Copies a risk job from rank 0 to the other ranks.
#include "engine/run/exchange.hpp"
#include "io/risk/job.hpp"

namespace optmc::io {
namespace {

// Writes or reads the job, depending on the archive; see engine/serial/bytes.hpp.
template <class Archive>
void transfer_risk_job(Archive& archive, RiskJob& job) {
    bool historical = job.is_historical();
    transfer(archive, historical, job.request.horizon_days, job.request.worst,
             job.request.table_paths, job.request.groups);
    if (historical && !job.is_historical()) job.request.moves = History{};
    if (auto* const history = std::get_if<History>(&job.request.moves)) {
        transfer(archive, history->underlyings, history->closes);
        return;
    }
    auto& moves = std::get<Factors>(job.request.moves);
    transfer_count(archive, moves.factors);
    for (Factor& factor : moves.factors) {
        transfer(archive, factor.underlying, factor.vol, factor.drift);
    }
    transfer(archive, moves.correlations);
}

}  // namespace

void share(Ranks& ranks, RiskJob& job) {
    if (ranks.size() == 1) return;
    share(ranks, job.entries, job.request.market);
    broadcast_by(ranks, [&](auto& archive) { transfer_risk_job(archive, job); });
}

}  // namespace optmc::io
