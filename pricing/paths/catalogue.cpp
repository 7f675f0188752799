#include "pricing/paths/catalogue.hpp"

#include <algorithm>

#include "optmc/names.hpp"

namespace optmc {
namespace {

constexpr std::size_t lognormal_models = 3;
constexpr std::size_t unnamed_models = 1;  // IndependentJumps
static_assert(std::variant_size_v<AnyModel> - unnamed_models ==
              names<Model>.size() - lognormal_models);
static_assert(std::variant_size_v<AnyPayoff> == static_cast<std::size_t>(Payoff::basket));

// Returns use(std::type_identity<T>), for the variant's type T at `index`.
template <class Variant, std::size_t Index = 0, class Use>
auto with_type(std::size_t index, Use use) {
    if constexpr (Index + 1 < std::variant_size_v<Variant>) {
        if (index != Index) return with_type<Variant, Index + 1>(index, use);
    }
    return use(std::type_identity<std::variant_alternative_t<Index, Variant>>{});
}

template <class Use>
auto with_model(Model model, Use use) {
    if (model == Model::local_vol) model = Model::black_scholes;
    const auto number = static_cast<std::size_t>(model) - (model > Model::local_vol ? 1 : 0);
    return with_type<AnyModel>(std::max(number + 1, lognormal_models) - lognormal_models, use);
}

}  // namespace

AnyModel model_of(const Position& position, const Frame& frame, bool among_several) {
    if (among_several && position.model == Model::merton) {
        return IndependentJumps{Merton::of(position, frame)};
    }
    return with_model(position.model, [&]<class M>(std::type_identity<M>) {
        return AnyModel{M::of(position, frame)};
    });
}

AnyPayoff payoff_of(const Position& position, const Frame& frame) {
    return with_type<AnyPayoff>(
        static_cast<std::size_t>(position.payoff),
        [&]<class P>(std::type_identity<P>) { return AnyPayoff{P::of(position, frame)}; });
}

bool is_logarithmic(Model model) {
    return with_model(model, []<class M>(std::type_identity<M>) { return M::logarithmic; });
}

double total_vol_of(const Position& position) {
    return with_model(position.model,
                      [&]<class M>(std::type_identity<M>) { return M::total_vol(position); });
}

int normals_of(const AnyModel& model) {
    return std::visit([](const auto& one) { return one.normals; }, model);
}

}  // namespace optmc
