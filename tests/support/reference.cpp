#include "tests/support/reference.hpp"

#include <fstream>
#include <sstream>

namespace optmc::test {
namespace {

std::vector<std::string> cells_of(std::string line) {
    std::erase(line, '\r');
    std::istringstream text(line + ",");
    std::vector<std::string> cells;
    for (std::string cell; std::getline(text, cell, ',');) cells.push_back(cell);
    return cells;
}

}  // namespace

Position ReferenceRow::position() const {
    const ReferenceRow& row = *this;
    Position position{.type = cells.at("type") == "call" ? OptionType::call : OptionType::put,
                      .spot = row["spot"],
                      .strike = row["strike"],
                      .maturity = row["maturity"],
                      .rate = row["rate"],
                      .vol = row["vol"],
                      .dividend = has("dividend") ? row["dividend"] : 0,
                      .quantity = row["quantity"],
                      .premium = row["ref_price"]};
    if (cells.at("model") == "black76") position.model = Model::black76;
    if (cells.at("model") == "garman-kohlhagen") {
        position.model = Model::garman_kohlhagen;
        position.foreign_rate = row["foreign_rate"];
    }
    return position;
}

std::vector<ReferenceRow> european_rows() {
    std::ifstream file("data/reference/european.csv");
    std::string line;
    std::getline(file, line);
    const std::vector<std::string> columns = cells_of(line);
    std::vector<ReferenceRow> rows;
    while (std::getline(file, line)) {
        ReferenceRow row{.cells = {}, .seed = rows.size() + 1};
        const std::vector<std::string> cells = cells_of(line);
        for (std::size_t i = 0; i < columns.size(); ++i) row.cells[columns[i]] = cells.at(i);
        rows.push_back(row);
    }
    REQUIRE(rows.size() == 60);
    return rows;
}

}  // namespace optmc::test
