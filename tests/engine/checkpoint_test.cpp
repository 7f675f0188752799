// Saving, resuming, and every kind of file that must not be resumed.
#include <sys/resource.h>

#include <csignal>

#include "engine/checkpoint/format.hpp"
#include "engine/problems/positions_problem.hpp"
#include "engine/serial/bytes.hpp"
#include "engine/serial/checksum.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/scratch.hpp"

namespace optmc::test {
namespace {

namespace fs = std::filesystem;

// The job of data/checkpoints/format-1.ckpt. Its target makes for many short rounds.
const Settings stored_job{.confidence = {0.95, 0.5}, .greeks = true, .target_error = 0.03};

Settings saving_to(const fs::path& file) {
    return with(with(stored_job, &Settings::checkpoint, file), &Settings::checkpoint_every, 0);
}

Settings stopping_after(int rounds, Settings settings) {
    settings.on_progress = [rounds](const Progress&) mutable { return --rounds > 0; };
    return settings;
}

std::string resealed(std::string bytes) {
    bytes.resize(bytes.size() - 8);
    return bytes + to_bytes(checksum(bytes));
}

struct Interrupted {
    Scratch scratch;
    fs::path file = scratch / "run";
    Settings settings = saving_to(file);
    Result partial = price(written_call, stopping_after(3, settings));
    std::string saved = read_file(file);

    void check_refused(const Position& position, const Settings& asked,
                       const std::string& why) const {
        const std::string before = read_file(file);
        const std::string message = message_of<InputError>([&] { price(position, asked); });
        CAPTURE(message);
        CHECK(mentions(message, why));
        CHECK(read_file(file) == before);
        CHECK_FALSE(fs::exists(scratch / "run.bad"));
    }
};

TEST_CASE_FIXTURE(Interrupted, "a run resumed on other threads, ranks and backends ends unbroken") {
    CHECK_FALSE(partial.complete);
    const Settings on_cpu =
        with(with(settings, &Settings::backend, Backend::cpu), &Settings::threads, 3);
    CHECK(price(written_call, stopping_after(2, on_cpu)).run.resumed_paths == partial.paths);
    on_ranks(3, [&](const std::shared_ptr<Ranks>& ranks) {
        CHECK_FALSE(
            Engine(ranks).price(written_call, tested(stopping_after(2, settings))).complete);
    });
    const Result resumed = price(written_call, settings);
    CHECK(resumed.run.resumed_paths == 7 * max_chunk_paths);
    CHECK(identical(resumed, price(written_call, stored_job)));

    const Result again = price(written_call, settings);
    CHECK(again.run.resumed_paths == again.paths);
    CHECK(identical(again, resumed));
}

TEST_CASE("a book stopped after every round ends unbroken") {
    std::vector<Position> book(40, written_call);
    for (std::size_t i = 0; i < book.size(); ++i) {
        book[i].vol = 0.003 * static_cast<double>(i);
        book[i].steps = 1 + i % 2;
    }
    const Scratch scratch;
    BatchResult result;
    int runs = 0;
    do {
        result = engine().batch(book, tested(stopping_after(1, saving_to(scratch / "run"))));
    } while (++runs < 200 && result.run.ending != Ending::finished);
    CHECK(runs > 5);
    CHECK(std::ranges::equal(result.positions, engine().batch(book, tested(stored_job)).positions,
                             identical));

    book[7].strike = 101;
    CHECK(
        mentions(message_of<InputError>([&] { engine().batch(book, saving_to(scratch / "run")); }),
                 "different job (strike is"));
}

TEST_CASE("the stored checkpoint of format 1 still ends in its digest") {
    const Scratch scratch;
    fs::copy_file("data/checkpoints/format-1.ckpt", scratch / "run");
    const Result result = price(written_call, saving_to(scratch / "run"));
    CHECK(result.run.resumed_paths == 3 * max_chunk_paths);
    CHECK(result.digest == 0xb10ca5d702f0423a);
    CHECK(identical(result, price(written_call, stored_job)));
}

TEST_CASE_FIXTURE(Interrupted,
                  "a damaged file is set aside, and the run resumes from the fallback") {
    saved[saved.size() / 2] ^= 1;
    write_file(file, saved);
    const Result result = price(written_call, settings);
    CHECK(result.run.resumed_paths == 2 * max_chunk_paths);
    CHECK(result.digest == price(written_call, stored_job).digest);
    CHECK(mentions(result.warnings, "run.bad"));
    CHECK(read_file(scratch / "run.bad") == saved);
}

TEST_CASE_FIXTURE(Interrupted, "a damaged file with no sound fallback is refused and left") {
    write_file(scratch / "run.prev", "not a checkpoint");
    for (const char* bytes : {"", "id,spot\n"}) {
        write_file(file, bytes);
        check_refused(written_call, settings, "is not a checkpoint");
    }
    write_file(file, saved.substr(0, 100));
    check_refused(written_call, settings, "is damaged");
    write_file(scratch / "run.prev", saved.substr(0, 200));
    check_refused(written_call, settings, "so is its fallback");
    fs::remove(scratch / "run.prev");
    check_refused(written_call, settings, "there is no fallback");
}

TEST_CASE_FIXTURE(Interrupted, "a file from another job is refused by the field that differs") {
    check_refused(with(written_call, &Position::vol, 0.25), settings,
                  "vol is 0.2 there and 0.25 here");
    check_refused(with(written_call, &Position::steps, 2), settings,
                  "steps is the default there and 2 here");
    check_refused(with(written_call, &Position::quantity, 1), settings, "quantity is -1 there");
    check_refused(written_call, with(settings, &Settings::seed, 2), "seed is 1 there and 2 here");
    check_refused(written_call, with(settings, &Settings::greeks, false), "greeks is on there");
    check_refused(written_call, with(settings, &Settings::confidence, std::vector{0.95}),
                  "confidence is");
}

TEST_CASE_FIXTURE(Interrupted, "a file of a later format or arithmetic is refused") {
    for (const std::size_t version_byte : {8, 12}) {
        std::string later = saved;
        later[version_byte] = 99;
        write_file(file, resealed(later));
        check_refused(written_call, settings, "from a later version");
    }
}

TEST_CASE_FIXTURE(Interrupted, "a file that a live run holds is refused") {
    const Settings rival = tested(settings);
    std::string message;
    settings.on_progress = [&](const Progress&) {
        message = message_of<InputError>([&] { Engine().price(written_call, rival); });
        return false;
    };
    price(written_call, settings);
    CHECK(mentions(message, "held by a live run"));
}

TEST_CASE("a checkpoint that cannot be written is refused before any simulation") {
    const Scratch scratch;
    for (const fs::path& path : {scratch / "missing/run", scratch / ""}) {
        CHECK(message_of<InputError>([&] {
                  price(written_call, saving_to(path));
              }).starts_with("checkpoint: "));
    }
}

TEST_CASE_FIXTURE(Interrupted, "a full disk fails the run and keeps the last good checkpoint") {
    rlimit usual{};
    REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    const rlimit tiny{.rlim_cur = 100, .rlim_max = usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tiny);
    const std::string message = message_of<RunError>([&] { price(written_call, settings); });
    const Result stopped =
        price(written_call, stopping_after(1, with(settings, &Settings::checkpoint_every, 60)));
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);

    CHECK(mentions(message, "could not be saved"));
    CHECK(stopped.run.unsaved);
    CHECK(read_file(file) == saved);
    CHECK_FALSE(fs::exists(scratch / "run.optmc-tmp"));
    CHECK(identical(price(written_call, settings), price(written_call, stored_job)));
}

// Most bytes are kept scores, so most changes go to the first part, where the structure is.
std::string mutated(std::string bytes, std::mt19937_64& random) {
    const std::size_t place = random() % (random() % 4 == 0 ? bytes.size() - 16 : 2200);
    switch (random() % 4) {
        case 0: bytes[place] = static_cast<char>(bytes[place] ^ 1 << random() % 8); break;
        case 1: bytes.replace(place, 8, to_bytes(random() >> random() % 64)); break;
        case 2: bytes.replace(place, 8, 8, random() % 2 == 0 ? '\0' : '\xff'); break;
        default: bytes.erase(place, 1 + random() % 8);
    }
    return bytes;
}

TEST_CASE_FIXTURE(Interrupted,
                  "fuzzing: any change is noticed, or with a forged checksum is harmless") {
    const PositionsProblem problem({&written_call, 1}, settings);
    const Job asked(problem, settings);
    const Identity identity = identity_of(asked, Backend::cpu);
    std::mt19937_64 random(8);
    int refused = 0;
    constexpr int trials = 3000;
    for (int trial = 0; trial < trials; ++trial) {
        const std::string bytes = mutated(saved, random);
        if (bytes != saved) CHECK_THROWS_AS(decode(bytes, asked, identity), MalformedBytes);
        try {
            PreparedMemory memory;
            PreparedWave prepared_wave(asked, {}, memory);
            Schedule schedule(asked, prepared_wave, {}, decode(resealed(bytes), asked, identity),
                              false);
            if (schedule.state().wave.members.empty()) continue;  // it starts again
            schedule.next_order(LoadBalance({1e9}, 1, false), 0.1);
            CHECK(schedule.take_results()[0].paths == partial.paths);
        } catch (const Error&) {
            ++refused;
        }
    }
    CHECK(refused > 0);
    CHECK(refused < trials);
}

}  // namespace
}  // namespace optmc::test
