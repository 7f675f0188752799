// Parses the words of a command line into named text values.
#include "apps/flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <set>

#include "io/fields/trade_terms.hpp"
#include "io/tables/cells.hpp"
#include "io/text/text.hpp"
#include "optmc/errors.hpp"

namespace optmc::apps {
namespace {

namespace po = boost::program_options;
using io::Field;

bool is_toggle(Field field) {
    return io::info(field).domain.kind == io::Kind::toggle;
}

[[noreturn]] void refuse_no_value(Field field) {
    io::refuse(field, fmt::format("no value follows it: give {}", io::allowed(field)));
}

[[noreturn]] void refuse_no_term(const std::string& flag) {
    throw InputError("", fmt::format("{}: no value follows it: give a number", flag));
}

[[noreturn]] void refuse_word(const Command& command, std::string_view word) {
    const std::string help = fmt::format("see 'optmc {} --help'", command.name);
    word = word.starts_with('-') ? word.substr(0, word.find('=')) : word;
    // Word processors turn "--" into a dash, whose bytes are skipped here too.
    const std::size_t start = std::min(word.find_first_not_of("-\u2013\u2014"), word.size());
    const std::string_view name = word.substr(start, word.find('=') - start);
    const bool is_number = name.find_first_of("0123456789.") == 0;
    const auto known = io::find_field(name);
    const bool of_another_command = known && std::ranges::count(command.fields, *known) == 0;
    const auto meant = of_another_command ? std::nullopt : io::closest_field(name, command.fields);
    const std::string hint = meant ? fmt::format("did you mean {}?", io::flag_of(*meant)) : help;
    if (start == 0 || is_number) {
        throw InputError("", fmt::format("{} belongs to no flag: {}", io::in_quotes(word), hint));
    }
    throw InputError("", fmt::format("{} is not a flag of 'optmc {}': {}", io::in_quotes(word),
                                     command.name, hint));
}

// `knocked` states a fact, so unlike the other toggles it may be followed by its value.
std::vector<std::string> with_knocked_joined(std::vector<std::string> words) {
    const auto flag = std::ranges::find(words, io::flag_of(Field::knocked));
    if (words.end() - flag > 1 && io::is_among(io::lower_case(flag[1]), "true false yes no 0 1")) {
        *flag += '=' + flag[1];
        words.erase(flag + 1);
    }
    return words;
}

// Every value is taken as text, because Boost would wrap -1 into an unsigned and accept nan.
std::vector<po::option> tokenise(const Command& command, const std::vector<std::string>& words) {
    po::options_description flags;
    for (const Field field : command.fields) {
        flags.add_options()(io::flag_of(field).substr(2).c_str(), po::value<std::string>());
    }
    std::set<std::string> terms;
    for (const std::string& word : words) {
        const std::string flag = word.substr(0, word.find('='));
        if (flag.starts_with("--") && io::built_in_term(flag, command.fields) &&
            terms.insert(flag).second) {
            flags.add_options()(flag.substr(2).c_str(), po::value<std::string>());
        }
    }
    // A bare toggle is true and never takes the next word; --greeks=false overrides a config file.
    const auto bare_toggle = [&](const std::string& word) -> std::pair<std::string, std::string> {
        for (const Field field : command.fields) {
            if (is_toggle(field) && word == io::flag_of(field)) return {word.substr(2), "true"};
        }
        return {};
    };
    // Short flags are off, so that -1 is a value, and a prefix is never taken for a flag.
    namespace style = po::command_line_style;
    try {
        return po::command_line_parser(words)
            .options(flags)
            .style(style::allow_long | style::long_allow_adjacent | style::long_allow_next)
            .extra_parser(bare_toggle)
            .allow_unregistered()
            .run()
            .options;
    } catch (const po::error_with_option_name& error) {
        const std::string flag = error.get_option_name();
        const auto field = io::find_field(flag.substr(std::min<std::size_t>(2, flag.size())));
        if (terms.contains(flag)) refuse_no_term(flag);
        field ? refuse_no_value(*field) : refuse_word(command, flag);
        throw;
    }
}

}  // namespace

const Command& find_command(std::span<const Command> commands, const std::string& name) {
    std::vector<std::string_view> names;
    for (const Command& command : commands) {
        if (command.name == name) return command;
        names.push_back(command.name);
    }
    const auto meant = io::closest(name, names);
    throw InputError("", fmt::format("{} is not a command: {}", io::in_quotes(name),
                                     meant ? fmt::format("did you mean {}?", *meant)
                                           : "start with " + io::one_of(names)));
}

io::Inputs parse_flags(const Command& command, const std::vector<std::string>& words) {
    io::Inputs inputs;
    for (const po::option& option : tokenise(command, with_knocked_joined(words))) {
        // Boost keeps no token for a bare toggle.
        const std::string word = option.original_tokens.empty() ? "--" + option.string_key
                                                                : option.original_tokens.front();
        if (command.operand && !inputs.has(*command.operand) &&
            (word == "-" || !word.starts_with('-'))) {
            inputs.add(*command.operand, {word});
            continue;
        }
        if (const auto term = io::built_in_term(option.string_key, command.fields)) {
            if (option.value.front().starts_with("--")) refuse_no_term(word);
            inputs.add(Field::term, {*term + '=' + option.value.front()});
            continue;
        }
        const auto field = option.unregistered ? std::nullopt : io::find_field(option.string_key);
        if (!field) refuse_word(command, word);
        const std::string& value = option.value.front();
        if (option.original_tokens.size() > 1 && value.starts_with("--")) refuse_no_value(*field);
        inputs.add(*field, {value});
    }
    return inputs;
}

}  // namespace optmc::apps
