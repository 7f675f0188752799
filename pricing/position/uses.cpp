#include "pricing/position/uses.hpp"

#include <vector>

#include "optmc/names.hpp"

namespace optmc {
namespace {

template <class Choice, class Test>
std::vector<std::string_view> names_where(const Test& passes) {
    std::vector<std::string_view> found;
    for (std::size_t i = 0; i < names<Choice>.size(); ++i) {
        if (passes(static_cast<Choice>(i))) found.push_back(names<Choice>[i]);
    }
    return found;
}

std::string any_one_of(const std::vector<std::string_view>& words) {
    std::string text;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (i > 0) text += i + 1 < words.size() ? ", " : " or ";
        text += words[i];
    }
    return text;
}

}  // namespace

Decider decider_of(Use use, Model model, Payoff payoff) {
    const auto models = names_where<Model>([&](Model any) { return uses_of(any, payoff).*use; });
    if (!models.empty() && models.size() < names<Model>.size()) {
        return {"model", std::string{name_of(model)}, any_one_of(models)};
    }
    const auto payoffs = names_where<Payoff>([&](Payoff any) { return uses_of(model, any).*use; });
    return {"payoff", std::string{name_of(payoff)}, any_one_of(payoffs)};
}

}  // namespace optmc
