// The C API, against the C++ API and closed forms.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <array>
#include <atomic>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <locale>
#include <thread>

#include "optmc/optmc.h"
#include "tests/support/backend.hpp"
#include "tests/support/scratch.hpp"

namespace optmc::test {
namespace {

using CEngine = std::unique_ptr<optmc_engine, decltype(&optmc_engine_free)>;
using CFields = std::initializer_list<std::pair<const char*, const char*>>;

CEngine new_c_engine() {
    return {optmc_engine_new(), optmc_engine_free};
}

class CJob {
public:
    CJob(CFields fields) {
        set({{"spot", "100"}, {"maturity", "1"}, {"rate", "5%"}, {"vol", "0.2"}});
        set(fields);
    }

    [[nodiscard]] optmc_job* get() const { return job_.get(); }
    [[nodiscard]] std::string message() const { return optmc_message(get()); }

    void set(CFields fields) const {
        for (const auto& [name, value] : fields) {
            REQUIRE(optmc_set_text(get(), name, value) == OPTMC_OK);
        }
    }

    void column(const char* table, const char* header, const std::vector<double>& cells) const {
        REQUIRE(optmc_set_number_column(get(), table, header, cells.data(), cells.size()) == 0);
    }

    void words(const char* table, const char* header, const std::vector<const char*>& cells) const {
        REQUIRE(optmc_set_text_column(get(), table, header, cells.data(), cells.size()) == 0);
    }

    [[nodiscard]] double number(const char* key) const {
        double value = 0;
        REQUIRE(optmc_get_number(get(), key, &value) == OPTMC_OK);
        return value;
    }

    [[nodiscard]] std::string text(const char* key) const {
        const char* value = "";
        REQUIRE(optmc_get_text(get(), key, &value) == OPTMC_OK);
        return value;
    }

    [[nodiscard]] std::vector<double> numbers(const char* header) const {
        const double* cells = nullptr;
        std::size_t rows = 0;
        REQUIRE(optmc_get_column(get(), header, &cells, &rows) == OPTMC_OK);
        return {cells, cells + rows};
    }

private:
    std::unique_ptr<optmc_job, decltype(&optmc_job_free)> job_{optmc_job_new(), optmc_job_free};
};

Position c_call(double strike) {
    return {.spot = 100, .strike = strike, .maturity = 1, .rate = 0.05, .vol = 0.2};
}

int stop_at_once(const optmc_progress* progress, void* seen) {
    *static_cast<optmc_progress*>(seen) = *progress;
    return 1;
}

}  // namespace

TEST_CASE("C gets the bits that C++ gets, by key") {
    const char* const id = "a \"b\" \\ ]}, \t\u0085\u2028\u00e9";
    const CJob job{{"type", "call"}, {"paths", "10k"}, {"confidence", "0.9,99%"}, {"id", id}};
    REQUIRE(optmc_set_number(job.get(), "strike", 100.0 / 3) == OPTMC_OK);
    REQUIRE(optmc_price(new_c_engine().get(), job.get()) == OPTMC_OK);
    const Result expected = price(c_call(100.0 / 3), {.paths = 10'000, .confidence = {0.9, 0.99}});

    CHECK(job.number("price") == expected.price);
    CHECK(job.number("tails.1.es") == expected.tails[1].es);
    CHECK(job.number("complete") == 1);
    CHECK(std::isnan(job.number("input.premium")));
    CHECK(job.text("digest") == fmt::format("{:016x}", expected.digest));
    CHECK(job.text("full_digest") == fmt::format("{:016x}", expected.full_digest));
    CHECK(job.text("input.id") == id);
    CHECK(job.text("input.confidence") == "[0.9, 0.99]");
    CHECK(job.text("run.version") == optmc_version());
    CHECK(job.text("").starts_with("{\n  \"price\": "));
    std::size_t length = 9;
    CHECK((optmc_get_length(job.get(), "tails", &length) == OPTMC_OK && length == 2));
    CHECK((optmc_get_length(job.get(), "warnings", &length) == OPTMC_OK && length == 0));
    CHECK(optmc_get_length(job.get(), "loss", &length) == OPTMC_BAD_INPUT);
    for (const char* key : {"prices", "tails.2.es", "tails.-1", "tails.0x", "price.0", "loss"}) {
        double value = 0;
        CHECK(optmc_get_number(job.get(), key, &value) == OPTMC_BAD_INPUT);
        CHECK(mentions(job.message(), key));
    }
}

TEST_CASE("C asks for sensitivities with no file, and reads them by their path") {
    const CJob job{{"sensitivities", "true"}};
    job.words("book", "type", {"stock", "stock"});
    job.column("book", "quantity", {5, -2});
    REQUIRE(optmc_batch(new_c_engine().get(), job.get()) == OPTMC_OK);
    CHECK(job.text("positions.1.sensitivities.0.input") == "spot");
    CHECK(job.number("sensitivities.0.value") == 3);
}

TEST_CASE("C sets early exercise and its settings, and reads its figures") {
    const CJob job{{"type", "put"},
                   {"strike", "110"},
                   {"exercise", "bermudan"},
                   {"steps", "4"},
                   {"paths", "2048"}};
    REQUIRE(optmc_set_number(job.get(), "training_paths", 1024) == OPTMC_OK);
    REQUIRE(optmc_price(new_c_engine().get(), job.get()) == OPTMC_OK);
    CHECK(job.number("exercise.training_paths") == 1024);
    CHECK(job.number("exercise.probability") > 0);
    CHECK(std::isnan(job.number("exercise.upper_bound")));
    const double closed_form = job.number("closed_form");

    job.set({{"method", "formula"}});
    REQUIRE(optmc_price(new_c_engine().get(), job.get()) == OPTMC_OK);
    CHECK(job.text("method") == "formula");
    CHECK(job.number("price") == closed_form);
}

TEST_CASE("C gets a book's warnings once for a kind, and its unread columns") {
    const CJob job{{"type", "call"}, {"paths", "1000"}};
    job.words("book", "id", {"A", "B"});
    job.column("book", "strike", {500, 600});
    job.column("book", "borrow", {0.02, 0.03});
    REQUIRE(optmc_batch(new_c_engine().get(), job.get()) == OPTMC_OK);
    std::size_t length = 0;
    CHECK((optmc_get_length(job.get(), "warnings", &length) == OPTMC_OK && length == 2));
    CHECK(mentions(job.text("warnings.0"), "'borrow' is ignored, but may change a price"));
    CHECK(job.text("warnings.1").ends_with("(ids 'A', 'B')"));
    CHECK(mentions(job.text("positions.1.warnings.0"), "no path pays"));
    CHECK(job.text("unread_columns.0") == "borrow");
}

TEST_CASE("C is told what is wrong, and gets no stale result") {
    const CEngine own = new_c_engine();
    const CJob job{{"type", "call"}, {"strike", "100"}, {"paths", "100"}};
    CHECK(optmc_set_text(job.get(), "strik", "1") == OPTMC_BAD_INPUT);
    CHECK(mentions(job.message(), "did you mean strike?"));
    REQUIRE(optmc_price(own.get(), job.get()) == OPTMC_OK);
    CHECK(job.message().empty());

    job.set({{"vol", "20"}});
    CHECK(optmc_price(own.get(), job.get()) == OPTMC_BAD_INPUT);
    CHECK(mentions(job.message(), "give vol_unit percent"));
    double value = 0;
    CHECK(optmc_get_number(job.get(), "price", &value) == OPTMC_BAD_INPUT);

    job.set({{"vol", "0.2"}, {"book", "book.csv"}});
    CHECK(optmc_price(own.get(), job.get()) == OPTMC_BAD_INPUT);
    CHECK(job.message() == "book: price does not take it");
    job.set({{"book", nullptr}});
    CHECK(optmc_price(own.get(), job.get()) == OPTMC_OK);

    CHECK(optmc_get_number(job.get(), "price", nullptr) == OPTMC_BAD_INPUT);
    CHECK(optmc_set_number_column(job.get(), "book", "strike", nullptr, 1) == OPTMC_BAD_INPUT);
    CHECK(optmc_set_number_column(job.get(), "spot", "strike", &value, 1) == OPTMC_BAD_INPUT);
    CHECK(optmc_set_text(job.get(), nullptr, "1") == OPTMC_BAD_INPUT);
    CHECK(optmc_price(nullptr, job.get()) == OPTMC_BAD_INPUT);
    CHECK(optmc_price(own.get(), nullptr) == OPTMC_BAD_INPUT);
}

TEST_CASE("C prices a book in memory, and skips its bad rows when asked") {
    const CEngine own = new_c_engine();
    const CJob job{{"type", "call"}, {"paths", "1000"}};
    job.column("book", "strike", {90, -1, 110.125});
    job.words("book", "id", {"a", nullptr});
    CHECK(optmc_batch(own.get(), job.get()) == OPTMC_BAD_INPUT);
    CHECK(mentions(job.message(), "has 3 rows and column 'id' has 2"));
    job.words("book", "id", {"a", nullptr, "c"});
    CHECK(optmc_batch(own.get(), job.get()) == OPTMC_BAD_INPUT);
    CHECK(mentions(job.message(), "book, line 3: "));

    job.set({{"keep_going", "true"}});
    REQUIRE(optmc_batch(own.get(), job.get()) == OPTMC_PARTIAL);
    const std::vector<double> prices = job.numbers("price");
    CHECK(prices.at(0) == price(c_call(90), {.paths = 1000}).price);
    CHECK(std::isnan(prices.at(1)));
    CHECK(prices.at(2) == price(c_call(110.125), {.paths = 1000}).price);
    CHECK(job.text("positions.1.id") == "c");
    CHECK(job.text("errors.0.field") == "strike");
}

TEST_CASE("C prices on a curve and dividends in memory, and inverts the price") {
    const CEngine own = new_c_engine();
    const CJob job{{"type", "call"}, {"strike", "100"}, {"rate", nullptr}, {"paths", "1000"}};
    job.column("curves", "maturity", {0.5, 1});
    job.column("curves", "rate", {0.02, 0.05});
    job.column("dividends", "maturity", {0.5});
    job.column("dividends", "amount", {3 * std::exp(0.01)});
    job.set({{"spot", "103"}});  // so it is the textbook's call on 100, at a rate of 5%
    REQUIRE(optmc_price(own.get(), job.get()) == OPTMC_OK);
    CHECK(job.number("closed_form") == doctest::Approx(10.450583572).epsilon(1e-10));

    job.set({{"vol", nullptr}, {"paths", nullptr}});
    job.column("book", "premium", {10.450583572, 1});
    REQUIRE(optmc_implied(own.get(), job.get()) == OPTMC_OK);
    CHECK(job.numbers("implied_vol").at(0) == doctest::Approx(0.2).epsilon(1e-10));
    CHECK(std::isnan(job.numbers("implied_vol").at(1)));
    CHECK(mentions(job.text("positions.1.reason"), "intrinsic"));
}

TEST_CASE("C calibrates Heston to vols in memory") {
    const CJob job{{"maturity", nullptr}, {"vol", nullptr}, {"model", "heston"}};
    job.words("vols", "maturity", {"0.5", "0.5", "0.5", "1", "1", "1"});
    job.column("vols", "strike", {90, 100, 110, 90, 100, 110});
    job.column("vols", "vol", std::vector(6, 0.3));
    REQUIRE(optmc_calibrate(new_c_engine().get(), job.get()) == OPTMC_OK);
    CHECK(job.numbers("v0").at(0) == doctest::Approx(0.09).epsilon(1e-3));
    CHECK(job.number("underlyings.0.rms_error") < 0.01);
}

TEST_CASE("C replays a history in memory") {
    const CJob job{{"maturity", nullptr}, {"rate", nullptr},        {"vol", nullptr},
                   {"type", nullptr},     {"method", "historical"}, {"confidence", "0.75"}};
    job.words("book", "type", {"stock", "stock"});
    job.words("book", "underlying", {"ACME", "ACME"});
    job.column("book", "quantity", {3, -1});
    job.words("history", "date",
              {"2027-01-04", "2027-01-05", "2027-01-06", "2027-01-07", "2027-01-08"});
    job.column("history", "ACME", {64, 80, 40, 50, 50});  // the worst day halves the price
    REQUIRE(optmc_risk(new_c_engine().get(), job.get()) == OPTMC_OK);
    CHECK(job.number("tails.0.es") == doctest::Approx(100));
    CHECK(job.numbers("es_75").at(0) == doctest::Approx(150));
    CHECK(job.numbers("es_75").at(1) == doctest::Approx(-50));
}

TEST_CASE("C reads the move of an underlying whose name has a dot") {
    const CJob job{
        {"maturity", nullptr}, {"rate", nullptr}, {"vol", nullptr}, {"method", "historical"}};
    job.words("book", "type", {"stock", "stock"});
    job.words("book", "underlying", {"BRK", "BRK.B"});
    job.words("history", "date", {"2027-01-04", "2027-01-05", "2027-01-06"});
    job.column("history", "BRK", {80, 60, 60});
    job.column("history", "BRK.B", {80, 40, 40});
    REQUIRE(optmc_risk(new_c_engine().get(), job.get()) == OPTMC_OK);
    CHECK(job.number("worst.0.moves.BRK") == doctest::Approx(-0.25));
    CHECK(job.number("worst.0.moves.BRK.B") == doctest::Approx(-0.5));
}

TEST_CASE("C is refused an output that is also its book, by any name") {
    const Scratch folder;
    const std::string book = folder / "book.csv";
    const std::string rows = "type,strike\ncall,100\n";
    write_file(book, rows);
    std::filesystem::create_symlink(book, folder / "soft");
    std::filesystem::create_hard_link(book, folder / "hard");
    for (const char* field : {"report", "scenarios", "checkpoint"}) {
        for (const char* name : {"book.csv", "./book.csv", "soft", "hard"}) {
            const std::string path = folder / name;
            const CJob job{{"book", book.c_str()}, {"factor_vol", "0.2"}, {field, path.c_str()}};
            CHECK(optmc_risk(new_c_engine().get(), job.get()) == OPTMC_BAD_INPUT);
            CHECK(mentions(job.message(), "is also the book file"));
        }
    }
    CHECK(read_file(book) == rows);
}

TEST_CASE("C can stop a run, and stop waiting for another thread's") {
    const CEngine own = new_c_engine();
    const CJob running{{"type", "call"}, {"strike", "100"}, {"paths", "1e15"}};
    const CJob waiting{{"type", "call"}, {"strike", "100"}};
    optmc_progress while_waiting{.share_done = 1, .paths = 1, .seconds = 1, .seconds_left = 1};
    optmc_set_progress(waiting.get(), stop_at_once, &while_waiting);

    std::function<void(const optmc_progress&)> meanwhile = [&](const optmc_progress& progress) {
        CHECK(progress.paths > 0);
        CHECK(optmc_price(own.get(), waiting.get()) == OPTMC_FAILED);  // not a deadlock
        CHECK(mentions(waiting.message(), "from within"));
        std::thread([&] { CHECK(optmc_price(own.get(), waiting.get()) == OPTMC_FAILED); }).join();
    };
    const auto call_and_stop = [](const optmc_progress* progress, void* step) {
        (*static_cast<decltype(meanwhile)*>(step))(*progress);
        return 1;
    };
    optmc_set_progress(running.get(), call_and_stop, &meanwhile);
    CHECK(optmc_price(own.get(), running.get()) == OPTMC_PARTIAL);
    CHECK(running.text("run.ending") == "cancelled");
    CHECK(while_waiting.paths == 0);
    CHECK(mentions(waiting.message(), "stopped while waiting"));

    meanwhile = [](const optmc_progress&) { throw std::logic_error("from the host"); };
    CHECK(optmc_price(own.get(), running.get()) == OPTMC_FAILED);
    CHECK(running.message() == "from the host");
    optmc_set_progress(waiting.get(), nullptr, nullptr);
    CHECK(optmc_price(own.get(), waiting.get()) == OPTMC_OK);
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread is at work
TEST_CASE("a decimal-comma locale changes no bit and no text, and is left in place" *
          doctest::skip(std::getenv("LOCPATH") == nullptr)) {
    const Scratch folder;
    const std::string csv = folder / "book.csv";
    const std::string json = folder / "book.json";
    write_file(csv, "type,strike,dividend\ncall,\"1,234.5\",1.25%\nput,99.5,0.3\n");
    write_file(json, R"([{"type": "call", "strike": 1234.5, "dividend": 1.25e-2}])");
    const auto all_text = [&] {
        const CEngine own = new_c_engine();
        const CJob job{{"paths", "12,345"}, {"greeks", "true"}};
        optmc_set_number(job.get(), "spot", 1200.25);
        std::string text;
        for (const std::string& book : {csv, json}) {
            job.set({{"book", book.c_str()}});
            REQUIRE(optmc_batch(own.get(), job.get()) == OPTMC_OK);
            text += job.text("positions") + job.text("total") + job.text("warnings");
            text += fmt::to_string(job.number("positions.0.price"));
        }
        job.set({{"vol", "1234.5"}});
        optmc_batch(own.get(), job.get());
        return text + job.message();
    };
    const std::string usual = all_text();
    CHECK(mentions(usual, "\"strike\": 1234.5,"));

    REQUIRE(std::setlocale(LC_ALL, "de_DE") != nullptr);
    struct Comma : std::numpunct<char> {
        char do_decimal_point() const override { return ','; }
        char do_thousands_sep() const override { return '.'; }
        std::string do_grouping() const override { return "\3"; }
    };
    std::locale::global(std::locale(std::locale::classic(), new Comma));
    const std::string german = all_text();
    CHECK(std::to_string(0.5) == "0,500000");
    CHECK(std::use_facet<std::numpunct<char>>(std::locale()).decimal_point() == ',');
    std::locale::global(std::locale::classic());
    CHECK(german == usual);
}
// NOLINTEND(concurrency-mt-unsafe)

TEST_CASE("C prices a contract from its text, lists, terms and a market in memory") {
    const CJob job{{"spot", nullptr},
                   {"vol", nullptr},
                   {"underlyings", "A;B"},
                   {"term", "fee=9\nunused=1"},
                   {"contract", "terms fee\non dates:\n    pay sum(weights * spot) - fee\n"}};
    job.words("market", "underlying", {"A", "B"});
    job.column("market", "spot", {10, 4});
    job.column("market", "vol", {0, 0});
    job.words("correlations", "underlying", {"A", "B"});
    job.column("correlations", "A", {1, 0.5});
    job.column("correlations", "B", {0.5, 1});
    const std::array weights{1.0 / 3, -2.0};
    const std::array dates{0.5, 1.0};
    const double fee = 0.25;
    REQUIRE(optmc_set_list(job.get(), "weights", weights.data(), weights.size()) == OPTMC_OK);
    REQUIRE(optmc_set_list(job.get(), "dates", dates.data(), dates.size()) == OPTMC_OK);
    REQUIRE(optmc_set_term(job.get(), "fee", &fee, 1) == OPTMC_OK);
    REQUIRE(optmc_set_term(job.get(), "unused", nullptr, 0) == OPTMC_OK);
    job.set({{"paths", "100"}});
    REQUIRE(optmc_price(new_c_engine().get(), job.get()) == OPTMC_OK);

    const double basket = 10.0 / 3 - 8;
    CHECK(job.number("price") ==
          doctest::Approx(2 * basket - fee * (std::exp(-0.025) + std::exp(-0.05))));
    CHECK(job.number("cash_flows.1.payment") == doctest::Approx(basket * std::exp(0.05) - fee));
    CHECK(job.number("input.weights.0") == 1.0 / 3);
    CHECK(job.number("input.terms.fee") == fee);

    const double* cells = nullptr;
    std::size_t rows = 0;
    CHECK(optmc_get_column(job.get(), "cash_flow_time", &cells, &rows) == OPTMC_BAD_INPUT);
    CHECK(optmc_set_list(job.get(), "spot", &fee, 1) == OPTMC_BAD_INPUT);
    CHECK(optmc_set_term(job.get(), "fee", nullptr, 1) == OPTMC_BAD_INPUT);
    CHECK(optmc_set_term(job.get(), "a=1\nb", &fee, 1) == OPTMC_BAD_INPUT);
}

}  // namespace optmc::test
