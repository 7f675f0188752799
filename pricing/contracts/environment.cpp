#include "pricing/contracts/environment.hpp"

namespace optmc::contracts {
namespace {

Value of_date(double number) {
    return {.stage = Stage::dated, .single = {.number = Traced::constant(number)}};
}

}  // namespace

Environment::Environment(const Script& script, const ContractInputs& inputs, const Lengths& lengths,
                         Recorder& recorder)
    : script_(script), inputs_(inputs), lengths_(lengths), recorder_(recorder) {
    for (int number = 0; number < std::ssize(script.symbols); ++number) {
        const Symbol& symbol = script.symbols[number];
        if (symbol.role == Role::term && inputs.terms.contains(symbol.name)) {
            on_host_[number] = of_term(inputs.terms.at(symbol.name));
        }
        if (symbol.role == Role::state && symbol.stage == Stage::path) {
            on_paths_.try_emplace(number, recorder, lengths.of_symbol[number]);
        }
    }
}

void Environment::begin(const Observation& observation) {
    observation_ = &observation;
    current_.assign(script_.symbols.size(), std::nullopt);
}

const Value& Environment::read(int symbol) {
    std::optional<Value>& value = current_[symbol];
    if (!value) value = first_read(symbol);
    return *value;
}

void Environment::set_default(int term, double number) {
    on_host_[term] = of_term(number);
}

void Environment::keep(int state, bool happens) {
    const Value& value = read(state);
    const Stage stage = script_.symbols[state].stage;
    if (stage == Stage::path) {
        copy_to(recorder_, on_paths_.at(state), value);
    } else if (stage == Stage::fixed) {
        on_host_[state] = value;
    } else if (happens) {
        // It must trace alike in every row, whether or not it was last set to a literal.
        Value dated = list_of(stage, lengths_.of_symbol[state], [&](int index) {
            return Element{.number = Traced::constant(value.at(index).number.number())};
        });
        evaluate_now(recorder_, dated);
        on_host_[state] = dated;
    }
}

Value Environment::of_term(double number) const {
    return {.single = {.number = inputs_.as_literals ? Traced{number} : Traced::constant(number)}};
}

Value Environment::of_term(const std::vector<double>& numbers) const {
    if (numbers.size() == 1) return of_term(numbers[0]);
    return list_of(Stage::fixed, static_cast<int>(numbers.size()), [&numbers](int index) {
        return Element{.number = Traced::constant(numbers[index])};
    });
}

// A long list is traced again at each use, which costs less than a copy of it in memory.
Value Environment::of_paths(int length, const std::function<Traced(int)>& element) const {
    Value list =
        list_of(Stage::path, length, [element](int i) { return Element{.number = element(i)}; });
    if (recorder_.unrolls(length)) evaluate_now(recorder_, list);
    return list;
}

Value Environment::first_read(int symbol) const {
    const int length = lengths_.of_symbol[symbol];
    switch (script_.symbols[symbol].role) {
        case Role::spot: return of_paths(length, observation_->spot);
        case Role::low: return of_paths(length, observation_->low);
        case Role::high: return of_paths(length, observation_->high);
        case Role::initial:
            return script_.symbols[symbol].stage == Stage::path
                       ? of_paths(length, observation_->initial)
                       : of_term(inputs_.initial);
        case Role::sign: return of_term(inputs_.sign);
        case Role::time: return of_date(observation_->time);
        case Role::count: return of_date(observation_->count);
        default: break;
    }
    if (!on_paths_.contains(symbol)) return on_host_.at(symbol);
    return of_paths(length, [&array = on_paths_.at(symbol)](int i) { return array.get(i); });
}

}  // namespace optmc::contracts
