// Shares a job among the ranks of the caller's communicator: mpirun -np 2 ./cluster
#include <cinttypes>
#include <cstdio>
#include <optmc/engine.hpp>
#include <optmc/mpi.hpp>

int main(int argc, char** argv) {
    int threading = 0;  // the engine has threads, but only this one calls MPI
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    int status = 0;
    try {  // the engine must be gone before MPI ends
        optmc::Engine engine{optmc::mpi_ranks(MPI_COMM_WORLD)};
        const optmc::Result result = engine.price(
            {.spot = 100, .strike = 100, .maturity = 1, .rate = 0.05, .vol = 0.2, .quantity = -1},
            {.paths = 200'000'000});
        if (rank == 0) {
            std::printf("price %.4f on %d ranks, digest %016" PRIx64 "\n", result.price,
                        result.run.ranks, result.digest);
        }
    } catch (const optmc::Error& error) {  // every rank gets the same one
        if (rank == 0) std::fprintf(stderr, "%s\n", error.what());
        status = 1;
    }
    MPI_Finalize();
    return status;
}
