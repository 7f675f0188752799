// Builds messages that mention fields, and words them for the program or for another language.
#pragma once

#include <fmt/format.h>

#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "optmc/diagnostic.hpp"

namespace optmc::io {

// A message that is only the name of a field.
Message mention(std::string_view name);

// An argument of `message` that is a Message itself, whose mentions are carried into the whole.
struct NestedMessage {
    const Message* part;
    Message* whole;
    const fmt::memory_buffer* so_far;
};

// As fmt::format, for arguments that may be Messages.
template <class... Arguments>
Message message(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
    Message whole;
    fmt::memory_buffer text;
    const auto nested = [&]<class Type>(const Type& argument) -> decltype(auto) {
        if constexpr (std::is_same_v<Type, Message>) {
            return NestedMessage{&argument, &whole, &text};
        } else {
            return argument;
        }
    };
    const auto write = [&](const auto&... values) {
#if FMT_VERSION >= 110000  // which deprecates the conversion
        const fmt::string_view words = pattern.get();
#else
        const fmt::string_view words = pattern;
#endif
        fmt::vformat_to(fmt::appender(text), words, fmt::make_format_args(values...));
    };
    write(nested(arguments)...);
    whole.text = fmt::to_string(text);
    return whole;
}

void append(Message& whole, const Message& part);

// How a message calls a field: --vol-unit in the program, and vol_unit in C and Python.
enum class Spelling { flags, names };

std::string worded(const Message& message, Spelling spelling);

// For an error, "book.csv, line 3: <message>", without the parts that do not apply. The message of
// a note or a warning names its place already, and is returned as it is.
Message with_place(const Diagnostic& diagnostic);

// These include the place.
std::string worded(const Diagnostic& diagnostic, Spelling spelling);
std::vector<std::string> worded(std::span<const Diagnostic> diagnostics, Spelling spelling);

}  // namespace optmc::io

// This lets `message` check its pattern. format() is never defined, so fmt::format, which would
// lose the mentions, fails to link when it is given a Message.
template <>
struct fmt::formatter<optmc::Message> : fmt::formatter<std::string_view> {
    format_context::iterator format(const optmc::Message& message, format_context& context) const;
};

template <>
struct fmt::formatter<optmc::io::NestedMessage> : fmt::formatter<std::string_view> {
    format_context::iterator format(const optmc::io::NestedMessage& nested,
                                    format_context& context) const {
        for (const auto& [start, length] : nested.part->mentions) {
            nested.whole->mentions.push_back({nested.so_far->size() + start, length});
        }
        return formatter<std::string_view>::format(nested.part->text, context);
    }
};
