#include "engine/devices/node.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "engine/cpu/grant.hpp"
#include "engine/cpu/host.hpp"
#include "engine/run/exchange.hpp"

namespace optmc {
namespace {

struct Whereabouts {
    std::string host;
    std::vector<int> cpus{};
    std::vector<std::string> gpus{};
};

template <class Archive>
void fields(Archive& archive, Whereabouts& rank) {
    transfer(archive, rank.host, rank.cpus, rank.gpus);
}

std::vector<Whereabouts> on_every_rank(Ranks& ranks, const Whereabouts& own) {
    std::vector<Whereabouts> everyone = gather(ranks, own);
    broadcast(ranks, everyone);
    return everyone;
}

// False for a task that has stayed out of mpirun's ranks, and so cannot see which cores they use.
bool are_all_of_mpirun(const Ranks& ranks) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here sets any
    const char* launched = std::getenv("OMPI_COMM_WORLD_SIZE");
    return launched != nullptr && launched == std::to_string(ranks.size());
}

}  // namespace

std::vector<int> NodeShare::own_gpus(const std::vector<int>& devices) const {
    std::vector<int> own;
    for (std::size_t i = gpu_rank % devices.size(); i < devices.size(); i += gpu_ranks) {
        own.push_back(devices[i]);
    }
    return own;
}

NodeShare survey_node(Ranks& ranks) {
    const Whereabouts own{.host = cpu::host_name(), .cpus = cpu::affinity()};
    const std::vector<Whereabouts> everyone = on_every_rank(ranks, own);

    NodeShare share;
    unsigned on_host = 1;
    unsigned on_own_cpus = 1;
    std::set<int> cpus_in_use(own.cpus.begin(), own.cpus.end());
    for (int rank = 0; rank < ranks.size(); ++rank) {
        const Whereabouts& other = everyone[rank];
        if (rank == ranks.rank() || other.host != own.host) continue;
        ++on_host;
        on_own_cpus += other.cpus == own.cpus ? 1 : 0;
        cpus_in_use.insert(other.cpus.begin(), other.cpus.end());
    }
    const cpu::Grant grant = cpu::grant();
    share.threads = std::max(1U, std::min({static_cast<unsigned>(own.cpus.size()) / on_own_cpus,
                                           grant.per_node / on_host, grant.per_task}));
    if (are_all_of_mpirun(ranks)) {
        const std::size_t offered =
            std::min<std::size_t>(cpu::affinity(::getppid()).size(), grant.per_node);
        share.idle_cores = static_cast<unsigned>(offered - std::min(offered, cpus_in_use.size()));
    }
    return share;
}

void NodeShare::share_gpus(Ranks& ranks, const std::vector<std::string>& uuids) {
    gpu_rank = 0;
    gpu_ranks = 1;
    if (ranks.size() == 1) return;
    const Whereabouts own{.host = cpu::host_name(), .gpus = uuids};
    const std::vector<Whereabouts> everyone = on_every_rank(ranks, own);
    for (int rank = 0; rank < ranks.size(); ++rank) {
        const Whereabouts& other = everyone[rank];
        if (rank == ranks.rank() || other.host != own.host || other.gpus != own.gpus) continue;
        ++gpu_ranks;
        gpu_rank += rank < ranks.rank() ? 1 : 0;
    }
}

}  // namespace optmc
