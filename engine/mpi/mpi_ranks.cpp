// Implements Ranks with MPI. The library never initialises, finalises or aborts MPI.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <climits>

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

// Sends a long array in pieces, because MPI's counts are ints.
template <class Values, class Send>
void in_pieces(Values&& values, Send send) {
    constexpr std::size_t most = INT_MAX / 16;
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

    std::vector<std::string> gather(const std::string& bytes) override {
        const std::uint64_t own_size = bytes.size();
        std::vector<std::uint64_t> sizes(rank_ == 0 ? size_ : 0);
        check(
            MPI_Gather(&own_size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, 0, communicator_),
            "MPI_Gather");
        if (rank_ != 0) {
            in_pieces(bytes, [&](const char* piece, int count) {
                check(MPI_Send(piece, count, MPI_BYTE, 0, 0, communicator_), "MPI_Send");
            });
            return {};
        }
        std::vector<std::string> gathered{bytes};
        for (int from = 1; from < size_; ++from) {
            in_pieces(gathered.emplace_back(sizes[from], '\0'), [&](char* piece, int count) {
                check(MPI_Recv(piece, count, MPI_BYTE, from, 0, communicator_, MPI_STATUS_IGNORE),
                      "MPI_Recv");
            });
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
