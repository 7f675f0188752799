// Checks each vol under the model of the positions that take it.
#include "io/books/vols.hpp"

#include <map>
#include <vector>

#include "io/books/row_terms.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

constexpr TermSet model_and_vol = term_set({Field::model, Field::vol});

// Which positions take a vol from the market file or the flag.
class Takers {
public:
    // One lognormal taker is enough for the size to matter.
    void add(const Terms* source, Model model) {
        const auto [known, is_new] = models_.emplace(source, model);
        if (!is_new && model != Model::bachelier) {
            known->second = model;
        }
    }

    [[nodiscard]] Model model_for(const Terms* source, Model if_none) const {
        const auto known = models_.find(source);
        return known == models_.end() ? if_none : known->second;
    }

private:
    std::map<const Terms*, Model> models_;
};

Model model_in(const Terms* terms, Model fallback) {
    return terms != nullptr ? terms->get<Model>(Field::model).value_or(fallback) : fallback;
}

// Empty where no file names a model.
std::vector<Model> models_of_rows(const Sheet& book, const Market& market, const Terms& flags,
                                  Takers& takers) {
    std::vector<Model> models;
    if (!(book.terms() | market.terms)[index_of(Field::model)]) {
        return models;
    }
    const RowReader rows{book};
    for (std::size_t row = 0; row < book.table().rows(); ++row) {
        std::vector<Diagnostic> errors;
        const Terms own = book.read(row, model_and_vol, errors);
        const Terms* const shared = market.find(rows.underlying(row));
        const Model model = model_in(&own, model_in(shared, model_of(flags)));
        // A misspelt model makes one bad row, and must not condemn the column.
        models.push_back(errors.empty() ? model : Model::bachelier);
        if (errors.empty() && !own.has(Field::vol) && model != Model::heston &&
            !rows.is_stock(row)) {
            takers.add(shared != nullptr && shared->has(Field::vol) ? shared : &flags, model);
        }
    }
    return models;
}

}  // namespace

void check_vols(const Sheet& book, const Market& market, const BookOptions& options,
                Diagnostics& diagnostics) {
    const Model usual = model_of(options.terms);
    Takers takers;
    const std::vector<Model> models = models_of_rows(book, market, options.terms, takers);
    if (const auto vol = options.terms.get<Annual>(Field::vol)) {
        check_unit(Field::vol, *vol, diagnostics, takers.model_for(&options.terms, usual));
    }
    if (market.sheet) {
        const std::size_t names = market.sheet->columns().find(Field::underlying).value();
        const auto model_of_row = [&](std::size_t row) {
            const Terms* const shared = market.find(trim(market.table->cell(row, names).text));
            return takers.model_for(shared, model_in(shared, usual));
        };
        market.sheet->check_vols(model_of_row, diagnostics);
    }
    book.check_vols([&](std::size_t row) { return models.empty() ? usual : models[row]; },
                    diagnostics);
}

}  // namespace optmc::io
