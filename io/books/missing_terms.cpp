#include "io/books/missing_terms.hpp"

#include <fmt/format.h>

#include "io/infer/column_values.hpp"
#include "io/text/text.hpp"

namespace optmc::io {

void explain_missing(const InputError& error, const Sheet& sheet, const Market& market,
                     std::string_view symbol, std::string_view underlying) {
    const Field field = find_field(error.field()).value_or(Field::id);
    if (index_of(field) >= term_count) return;
    const TermSet wanted = field == Field::maturity ? maturity_terms : term_set({field});
    constexpr TermSet symbol_terms = term_set({Field::type, Field::strike, Field::expiry});
    constexpr TermSet common = term_set({Field::type, Field::spot, Field::strike, Field::maturity,
                                         Field::valuation_date, Field::rate, Field::vol});
    const Role role = role_of(field);
    const Message& problem = error.diagnostic().message;
    if (sheet.columns().find(symbol_role) && (wanted & symbol_terms).any()) {
        refuse(codes::missing, field,
               message("{}; {} is not an OCC symbol, such as ACME270319C00130000, nor a whole "
                       "contract, such as ACME 19MAR27 130 C",
                       problem, in_quotes(symbol)));
    }
    const bool has_no_column = (wanted & (sheet.terms() | market.terms)).none();
    if (has_no_column && (field == Field::theta || field == Field::rho) &&
        has_greeks(sheet.table())) {
        refuse(codes::missing, field,
               message("{0}; beside delta, gamma or vega, a column {1} is a Greek: "
                       "head Heston's heston_{1}, or give {2}",
                       problem, role, column_setting(role, "HEADER")));
    }
    if (has_no_column && (wanted & common).any()) {
        throw NoSource{input_error(codes::missing, sheet.table().about(role),
                                   message("{} is {}. It has no column here or in a {} file: "
                                           "give {}, or name its column with {}",
                                           role, problem, mention(Field::market), mention(field),
                                           column_setting(role, "HEADER")))};
    }
    if ((wanted & market.terms).any()) {
        refuse(codes::missing, field,
               message("{}; {} has {} for the underlying {}{}", problem, market.name,
                       market.find(underlying) != nullptr ? "none" : "no row",
                       in_quotes(underlying), market.near_name(underlying)));
    }
}

}  // namespace optmc::io
