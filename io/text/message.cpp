#include "io/text/message.hpp"

#include <algorithm>

namespace optmc::io {

Message mention(std::string_view name) {
    Message message{std::string{name}};
    message.mentions.push_back({.start = 0, .length = name.size()});
    return message;
}

std::string worded(const Message& message, Spelling spelling) {
    if (spelling == Spelling::names) return message.text;
    std::string text;
    std::size_t done = 0;
    for (const auto& [start, length] : message.mentions) {
        std::string flag = "--" + message.text.substr(start, length);
        std::ranges::replace(flag, '_', '-');
        text.append(message.text, done, start - done).append(flag);
        done = start + length;
    }
    return text.append(message.text, done);
}

std::string worded(const Diagnostic& diagnostic, Spelling spelling) {
    std::string place = diagnostic.file;
    if (diagnostic.line > 0) place += fmt::format(", line {}", diagnostic.line);
    return place + (place.empty() ? "" : ": ") + worded(diagnostic.message, spelling);
}

std::vector<std::string> worded(std::span<const Diagnostic> diagnostics, Spelling spelling) {
    std::vector<std::string> texts;
    for (const Diagnostic& diagnostic : diagnostics) texts.push_back(worded(diagnostic, spelling));
    return texts;
}

}  // namespace optmc::io
