#include "pricing/paths/walks.hpp"

namespace optmc {
namespace {

void output_price(Recorder& recorder, const Programmed& recipe, const WalkResult& first) {
    recorder.output(0, first.outcome);
    if (recipe.estimation.antithetic) recorder.output(recipe.price_channel(), first.outcome);
    if (!recipe.estimation.control_variate) return;
    recorder.output(recipe.price_channel() + 1, first.control);
    recorder.output(recipe.price_channel() + 2, first.outcome - first.control);
}

}  // namespace

void record_walks(
    Recorder& recorder, const Programmed& recipe, int count,
    const std::function<WalkResult(int)>& walk,
    const std::function<std::array<Traced, greek_count>(const Outcomes&)>& greeks_of) {
    if (!recipe.estimation.greeks) return output_price(recorder, recipe, walk(0));

    const Array outcomes(recorder, count, Array::Storage::memory);
    const Array control(recorder, 1, Array::Storage::memory);
    recorder.repeat(count, [&](std::size_t row) {
        const auto number = static_cast<int>(row);
        recorder.rewind();
        const WalkResult result = walk(number);
        outcomes.set(number, result.outcome);
        if (recipe.estimation.control_variate) {
            recorder.when(number == 0, [&] { control.set(0, result.control); });
        }
        return 1;
    });
    output_price(recorder, recipe, {outcomes.get(0), control.get(0)});
    const auto greeks = greeks_of([&](int number) { return outcomes.get(number); });
    for (int i = 0; i < greek_count; ++i) recorder.output(recipe.first_greek() + i, greeks.at(i));
}

void record_dates(Recorder& recorder, std::size_t dates, std::size_t rows,
                  const std::function<int(std::size_t)>& body) {
    if (dates == 1) {
        body(0);
    } else {
        recorder.repeat(rows, body);
    }
}

}  // namespace optmc
