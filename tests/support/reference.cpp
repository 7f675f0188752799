#include "tests/support/reference.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "optmc/names.hpp"

namespace optmc::test {
namespace {

std::vector<std::string> cells_of(std::string line) {
    std::erase(line, '\r');
    std::istringstream text(line + ",");
    std::vector<std::string> cells;
    for (std::string cell; std::getline(text, cell, ',');) cells.push_back(cell);
    return cells;
}

template <class Choice>
std::optional<Choice> choice_in(const ReferenceRow& row, const std::string& column) {
    if (!row.has(column)) return std::nullopt;
    const auto found = std::ranges::find(names<Choice>, row.cells.at(column));
    REQUIRE(found != names<Choice>.end());
    return static_cast<Choice>(found - names<Choice>.begin());
}

std::vector<ReferenceRow> rows_of(const std::string& table, std::size_t count) {
    std::ifstream file("data/reference/" + table);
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
    REQUIRE(rows.size() == count);
    return rows;
}

}  // namespace

Position ReferenceRow::position() const {
    const ReferenceRow& row = *this;
    const auto number = [&](const char* column, double otherwise = required) {
        return has(column) ? row[column] : otherwise;
    };
    Position position{.type = choice_in<OptionType>(row, "type").value(),
                      .spot = row["spot"],
                      .strike = number("strike"),
                      .maturity = row["maturity"],
                      .rate = row["rate"],
                      .vol = number("vol"),
                      .dividend = number("dividend", 0),
                      .model = choice_in<Model>(row, "model").value(),
                      .payoff = choice_in<Payoff>(row, "payoff").value_or(Payoff::vanilla),
                      .quantity = number("quantity", 1),
                      .premium = row["ref_price"],
                      .barrier = number("barrier"),
                      .barrier_type = choice_in<BarrierType>(row, "barrier_type"),
                      .monitoring = choice_in<Monitoring>(row, "monitoring"),
                      .v0 = number("v0"),
                      .kappa = number("kappa"),
                      .theta = number("theta"),
                      .xi = number("xi"),
                      .rho = number("rho"),
                      .jump_intensity = number("jump_intensity"),
                      .jump_mean = number("jump_mean"),
                      .jump_vol = number("jump_vol")};
    if (has("foreign_rate")) position.foreign_rate = row["foreign_rate"];
    if (has("steps")) position.steps = static_cast<std::uint32_t>(row["steps"]);
    return position;
}

std::vector<ReferenceRow> european_rows() {
    return rows_of("european.csv", 60);
}

std::vector<ReferenceRow> path_rows() {
    return rows_of("paths.csv", 40);
}

std::vector<ReferenceRow> model_rows() {
    return rows_of("models.csv", 30);
}

}  // namespace optmc::test
