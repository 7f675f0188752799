// Finds the model of the positions that use each vol, and checks the vol under it.
#include "io/books/vols.hpp"

#include <map>
#include <vector>

#include "io/books/row_terms.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

constexpr TermSet model_and_vol = term_set({Field::model, Field::vol});

// For the flags, and for each row of the market file, the model under which positions use its vol.
using ModelsBySource = std::map<const Terms*, Model>;

Model model_in(const Terms* terms, Model fallback) {
    return terms != nullptr ? terms->get<Model>(Field::model).value_or(fallback) : fallback;
}

// Returns each row's model, or an empty list if neither file has a column of models.
std::vector<Model> models_of_rows(const Sheet& book, const Market& market, const Terms& flags,
                                  ModelsBySource& by_source) {
    std::vector<Model> models;
    if (!(book.terms() | market.terms)[index_of(Field::model)]) return models;
    const RowReader rows{book};
    for (std::size_t row = 0; row < book.table().rows(); ++row) {
        std::vector<Diagnostic> errors;
        const Terms own = book.read(row, model_and_vol, errors);
        const Terms* const shared = market.find(rows.underlying(row));
        const Model model = model_in(&own, model_in(shared, model_of(flags)));
        // A misspelt model should make one bad row, not refuse the whole column. Bachelier allows a
        // vol of any size.
        models.push_back(errors.empty() ? model : Model::bachelier);
        if (errors.empty() && !own.has(Field::vol) && model != Model::heston &&
            !rows.is_stock(row)) {
            const Terms* source = shared != nullptr && shared->has(Field::vol) ? shared : &flags;
            // The size matters if even one of the vol's positions is lognormal.
            if (!by_source.contains(source) || model != Model::bachelier) by_source[source] = model;
        }
    }
    return models;
}

}  // namespace

void check_vols(const Sheet& book, const Market& market, const BookOptions& options,
                Diagnostics& diagnostics) {
    const Model usual = model_of(options.terms);
    ModelsBySource by_source;
    const std::vector<Model> models = models_of_rows(book, market, options.terms, by_source);
    const auto model_for = [&](const Terms* source) {
        return by_source.contains(source) ? by_source.at(source) : model_in(source, usual);
    };
    if (const auto vol = options.terms.get<Annual>(Field::vol)) {
        check_unit(Field::vol, *vol, diagnostics, model_for(&options.terms));
    }
    if (market.sheet) {
        const std::size_t names = market.sheet->columns().find(Field::underlying).value();
        const auto model_of_row = [&](std::size_t row) {
            return model_for(market.find(trim(market.table->cell(row, names).text)));
        };
        market.sheet->check_vols(model_of_row, diagnostics);
    }
    book.check_vols([&](std::size_t row) { return models.empty() ? usual : models[row]; },
                    diagnostics);
}

}  // namespace optmc::io
