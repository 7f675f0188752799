// Ranks over an mpi4py communicator.
//
// Only mpi4py's compiled methods are called. Python code between them could be stopped by Ctrl-C in
// the middle of an exchange, and would leave the other ranks waiting.
#include "bindings/python/mpi4py_ranks.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "bindings/python/gil.hpp"
#include "optmc/errors.hpp"

namespace optmc::python {
namespace {

namespace nb = nanobind;

class Mpi4pyRanks final : public Ranks {
public:
    explicit Mpi4pyRanks(nb::object communicator)
        : mpi_(nb::module_::import_("mpi4py.MPI")),
          communicator_(std::move(communicator)),
          rank_(nb::cast<int>(communicator_.attr("rank"))),
          size_(nb::cast<int>(communicator_.attr("size"))) {}

    [[nodiscard]] int rank() const override { return rank_; }
    [[nodiscard]] int size() const override { return size_; }

    void reduce_sum(std::span<std::int64_t> values) override { reduce(values, "INT64_T", "SUM"); }
    void reduce_min(std::span<double> values) override { reduce(values, "DOUBLE", "MIN"); }
    void reduce_max(std::span<double> values) override { reduce(values, "DOUBLE", "MAX"); }

    std::vector<std::string> gather(const std::string& bytes) override {
        std::vector<std::string> gathered;
        in_python([&] {
            const nb::object all =
                communicator_.attr("gather")(nb::bytes(bytes.data(), bytes.size()));
            if (rank_ != 0) return;
            for (const nb::handle item : all) {
                const auto own = nb::borrow<nb::bytes>(item);
                gathered.emplace_back(own.c_str(), own.size());
            }
        });
        return gathered;
    }

    void broadcast(std::string& bytes) override {
        in_python([&] {
            bytes.resize(nb::cast<std::size_t>(communicator_.attr("bcast")(bytes.size())));
            in_pieces(std::span<char>{bytes}, "BYTE",
                      [&](const nb::tuple& piece) { communicator_.attr("Bcast")(piece); });
        });
    }

private:
    template <class Step>
    static void in_python(Step step) {
        const WithGil gil;
        try {
            step();
        } catch (const nb::python_error& error) {
            throw RunError(std::string{"mpi4py failed: "} + nb::repr(error.value()).c_str());
        }
    }

    // MPI counts are ints.
    template <class Value, class Send>
    void in_pieces(std::span<Value> values, const char* type, Send send) {
        constexpr std::size_t most = std::size_t{1} << 27;
        for (std::size_t first = 0; first < values.size(); first += most) {
            const auto piece = values.subspan(first, std::min(most, values.size() - first));
            const nb::object view = nb::steal(
                PyMemoryView_FromMemory(reinterpret_cast<char*>(piece.data()),
                                        static_cast<Py_ssize_t>(piece.size_bytes()), PyBUF_WRITE));
            if (!view.is_valid()) throw nb::python_error();
            send(nb::make_tuple(view, mpi_.attr(type)));
        }
    }

    template <class Value>
    void reduce(std::span<Value> values, const char* type, const char* operation) {
        in_python([&] {
            in_pieces(values, type, [&](const nb::tuple& piece) {
                const nb::object call = communicator_.attr("Reduce");
                rank_ == 0 ? call(mpi_.attr("IN_PLACE"), piece, mpi_.attr(operation))
                           : call(piece, nb::none(), mpi_.attr(operation));
            });
        });
    }

    nb::object mpi_;
    nb::object communicator_;
    int rank_;
    int size_;
};

}  // namespace

std::shared_ptr<Ranks> mpi4py_ranks(nanobind::object communicator) {
    return std::make_shared<Mpi4pyRanks>(std::move(communicator));
}

}  // namespace optmc::python
