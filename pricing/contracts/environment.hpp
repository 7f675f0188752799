// The value of each name while a contract is traced.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "pricing/contracts/lengths.hpp"
#include "pricing/contracts/value.hpp"

namespace optmc::contracts {

// A state that differs from path to path lasts in the program's variables. Any other, such as a
// count of the dates, lasts on the host and costs the paths nothing.
class Environment {
public:
    Environment(const Script& script, const ContractInputs& inputs, const Lengths& lengths,
                Recorder& recorder);

    // Begins the start, or a run of a block. The observation must outlive it.
    void begin(const Observation& observation);

    // It must have been set, unless it is built in, a term or a state.
    const Value& read(int symbol);

    // What a name holds in this run. It is empty until it is read or set.
    std::optional<Value>& current(int symbol) { return current_[symbol]; }

    void set_default(int term, double number);

    // Makes a state's current value last. A run that never `happens` is recorded all the same.
    void keep(int state, bool happens);

private:
    [[nodiscard]] Value of_term(double number) const;
    [[nodiscard]] Value of_term(const std::vector<double>& numbers) const;
    [[nodiscard]] Value of_paths(int length, const std::function<Traced(int)>& element) const;
    [[nodiscard]] Value first_read(int symbol) const;

    const Script& script_;
    const ContractInputs& inputs_;
    const Lengths& lengths_;
    Recorder& recorder_;
    const Observation* observation_ = nullptr;
    std::map<int, Value> on_host_;
    std::map<int, Array> on_paths_;
    std::vector<std::optional<Value>> current_;
};

}  // namespace optmc::contracts
