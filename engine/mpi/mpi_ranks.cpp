// Implements Ranks with MPI. The library never initialises, finalises or aborts MPI.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "engine/serial/bytes.hpp"
#include "optmc/errors.hpp"
#include "optmc/mpi.hpp"

namespace optmc {
namespace {

void check(int status, const char* call) {
    if (status == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(status, text.data(), &length);
    throw RunError(fmt::format("{} failed: {}", call, text.data()));
}

// Sends a long array in pieces of 2 MiB. MPI's counts are ints, and the program's heartbeats wait
// behind a piece on its link.
template <class Values, class Send>
void in_pieces(Values&& values, Send send) {
    constexpr std::size_t most = (2 << 20) / sizeof values[0];
    for (std::size_t first = 0; first < values.size(); first += most) {
        send(values.data() + first, static_cast<int>(std::min(most, values.size() - first)));
    }
}

class MpiRanks final : public Ranks {
public:
    explicit MpiRanks(MPI_Comm communicator) {
        check(MPI_Comm_dup(communicator, &communicator_), "MPI_Comm_dup");
        check(MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
        check(MPI_Comm_rank(communicator_, &rank_), "MPI_Comm_rank");
        check(MPI_Comm_size(communicator_, &size_), "MPI_Comm_size");
    }

    ~MpiRanks() override {
        int ended = 0;
        MPI_Finalized(&ended);
        if (ended == 0) MPI_Comm_free(&communicator_);
    }

    [[nodiscard]] int rank() const override { return rank_; }
    [[nodiscard]] int size() const override { return size_; }

    void reduce_sum(std::span<std::int64_t> values) override {
        reduce(values, MPI_INT64_T, MPI_SUM);
    }
    void reduce_min(std::span<double> values) override { reduce(values, MPI_DOUBLE, MPI_MIN); }
    void reduce_max(std::span<double> values) override { reduce(values, MPI_DOUBLE, MPI_MAX); }

    // MPI_Gatherv has every rank send to rank 0. Here each passes on those of the ranks after it.
    std::vector<std::string> gather(const std::string& bytes) override {
        std::vector<std::string> gathered{bytes};
        for (int step = 1; step < size_; step *= fan_in) {
            if (const int behind = rank_ % (step * fan_in); behind != 0) {
                send(to_bytes(gathered), rank_ - behind);
                return {};
            }
            for (int from = rank_ + step; from < std::min(size_, rank_ + step * fan_in);
                 from += step) {
                std::vector<std::string> theirs;
                from_bytes(receive(from), theirs);
                std::ranges::move(theirs, std::back_inserter(gathered));
            }
        }
        return gathered;
    }

    void broadcast(std::string& bytes) override {
        std::uint64_t size = bytes.size();
        check(MPI_Bcast(&size, 1, MPI_UINT64_T, 0, communicator_), "MPI_Bcast");
        bytes.resize(size);
        in_pieces(bytes, [&](char* piece, int count) {
            check(MPI_Bcast(piece, count, MPI_BYTE, 0, communicator_), "MPI_Bcast");
        });
    }

private:
    static constexpr int fan_in = 8;

    void send(const std::string& bytes, int to) {
        const std::uint64_t size = bytes.size();
        check(MPI_Send(&size, 1, MPI_UINT64_T, to, 0, communicator_), "MPI_Send");
        in_pieces(bytes, [&](const char* piece, int count) {
            check(MPI_Send(piece, count, MPI_BYTE, to, 0, communicator_), "MPI_Send");
        });
    }

    std::string receive(int from) {
        std::uint64_t size = 0;
        check(MPI_Recv(&size, 1, MPI_UINT64_T, from, 0, communicator_, MPI_STATUS_IGNORE),
              "MPI_Recv");
        std::string bytes(size, '\0');
        in_pieces(bytes, [&](char* piece, int count) {
            check(MPI_Recv(piece, count, MPI_BYTE, from, 0, communicator_, MPI_STATUS_IGNORE),
                  "MPI_Recv");
        });
        return bytes;
    }

    template <class T>
    void reduce(std::span<T> values, MPI_Datatype type, MPI_Op operation) {
        in_pieces(values, [&](T* piece, int count) {
            check(MPI_Reduce(rank_ == 0 ? MPI_IN_PLACE : piece, rank_ == 0 ? piece : nullptr, count,
                             type, operation, 0, communicator_),
                  "MPI_Reduce");
        });
    }

    MPI_Comm communicator_ = MPI_COMM_NULL;
    int rank_ = 0;
    int size_ = 1;
};

}  // namespace

std::shared_ptr<Ranks> mpi_ranks(MPI_Comm communicator) {
    return std::make_shared<MpiRanks>(communicator);
}

}  // namespace optmc
