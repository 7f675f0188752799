// The start and end of MPI.
#include "apps/mpi_runtime.hpp"

#include <mpi.h>

#include <array>
#include <optional>

#include "apps/host_watch.hpp"
#include "optmc/errors.hpp"
#include "optmc/mpi.hpp"

namespace optmc::apps::mpi {
namespace {

class Started final : public Runtime {
public:
    explicit Started(double host_timeout) {
        int provided = MPI_THREAD_SINGLE;
        if (MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided) != MPI_SUCCESS) {
            throw RunError("MPI could not be started");
        }
        if (provided < MPI_THREAD_FUNNELED) {
            finish();
            throw RunError(version() + " does not allow threads (MPI_THREAD_FUNNELED)");
        }
        if (provided == MPI_THREAD_MULTIPLE) watch_.emplace(host_timeout);
    }
    ~Started() override { finish(); }

    [[nodiscard]] std::shared_ptr<Ranks> ranks() const override {
        return mpi_ranks(MPI_COMM_WORLD);
    }
    void set_host_timeout(double seconds) override {
        if (watch_) watch_->set_timeout(seconds);
    }
    void abort(int exit_code) const override { MPI_Abort(MPI_COMM_WORLD, exit_code); }

private:
    void finish() {
        // A launcher kills every rank once one exits with a failure, so wait until rank 0 has
        // printed.
        MPI_Barrier(MPI_COMM_WORLD);
        watch_.reset();
        MPI_Finalize();
    }

    std::optional<HostWatch> watch_;
};

}  // namespace

std::string version() {
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
    int length = 0;
    MPI_Get_library_version(text.data(), &length);
    const std::string full = text.data();
    return full.substr(0, full.find_first_of(",\n"));
}

std::unique_ptr<Runtime> start(double host_timeout) {
    return std::make_unique<Started>(host_timeout);
}

}  // namespace optmc::apps::mpi
