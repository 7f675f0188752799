#include "pricing/program/evaluate.hpp"

#include <algorithm>

#include "pricing/program/interpreter.hpp"

namespace optmc {
namespace {

class HostPort final : public PathPort<double> {
public:
    HostPort(const std::function<double(std::size_t)>& normal, std::vector<double>& channels)
        : normal_(normal), channels_(channels) {}

    void refill() override {
        latest_ = normal_(drawn_++);
        next = &latest_;
        end = next + 1;
    }
    void rewind() override { drawn_ = 0; }
    void accumulate(int channel, const double* values) override {
        if (channel < std::ssize(channels_)) channels_[channel] += *values;
    }

private:
    const std::function<double(std::size_t)>& normal_;
    std::vector<double>& channels_;
    std::size_t drawn_ = 0;
    double latest_ = 0;
};

}  // namespace

std::vector<double> evaluate(const PathProgram& path, int channels,
                             const std::function<double(std::size_t)>& normal) {
    const Program& program = *path.program;
    std::vector<double> values(std::max(channels, program.outputs));
    std::vector<double> registers(program.registers + program.memory);
    HostPort port(normal, values);
    const Execution<double> prologue = prologue_of(path, registers.data(), 1, port);
    for (const auto& part : {prologue, body_after(prologue, program, values.data(), 1)}) {
        Interpreter<double, double, 1>(part).run();
    }
    values.resize(channels);
    return values;
}

}  // namespace optmc
