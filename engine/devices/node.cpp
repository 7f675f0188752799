#include "engine/devices/node.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "engine/cpu/host.hpp"
#include "engine/run/exchange.hpp"

namespace optmc {
namespace {

struct Whereabouts {
    std::string host;
    std::string visible_gpus;
    std::vector<int> cpus;
};

template <class Archive>
void fields(Archive& archive, Whereabouts& rank) {
    transfer(archive, rank.host, rank.visible_gpus, rank.cpus);
}

std::string environment(const char* name) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets any
    return value != nullptr ? value : "";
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
    const Whereabouts own{.host = cpu::host_name(),
                          .visible_gpus = environment("CUDA_VISIBLE_DEVICES"),
                          .cpus = cpu::affinity()};
    std::vector<Whereabouts> everyone = gather(ranks, own);
    broadcast(ranks, everyone);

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
        if (other.visible_gpus != own.visible_gpus) continue;
        ++share.gpu_ranks;
        share.gpu_rank += rank < ranks.rank() ? 1 : 0;
    }
    share.threads = std::max(
        1U, std::min(static_cast<unsigned>(own.cpus.size()) / on_own_cpus, cpu::quota() / on_host));
    // If SLURM binds no cores, only this variable says how much of the node this rank may use.
    const auto per_task = std::strtoul(environment("SLURM_CPUS_PER_TASK").c_str(), nullptr, 10);
    if (per_task > 0 && per_task < share.threads) share.threads = static_cast<unsigned>(per_task);
    if (!environment("OMPI_COMM_WORLD_SIZE").empty()) {
        const std::size_t offered =
            std::min<std::size_t>(cpu::affinity(::getppid()).size(), cpu::quota());
        share.idle_cores = static_cast<unsigned>(offered - std::min(offered, cpus_in_use.size()));
    }
    return share;
}

}  // namespace optmc
