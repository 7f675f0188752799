// Keeps the first warning of each kind that a book's positions have, and counts the others.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "optmc/diagnostic.hpp"

namespace optmc {

class WarningPool {
public:
    // `label` names the position in the message.
    void add(const Diagnostic& warning, std::string_view id, std::string_view label) {
        const auto known = std::ranges::find(firsts_, warning.code, &Diagnostic::code);
        if (known != firsts_.end()) {
            ++others_[known - firsts_.begin()];
            return;
        }
        firsts_.push_back(warning);
        firsts_.back().id = id;
        firsts_.back().message.text += fmt::format(" ({}", label);
        others_.push_back(0);
    }

    [[nodiscard]] std::vector<Diagnostic> warnings() const {
        std::vector<Diagnostic> all = firsts_;
        for (std::size_t i = 0; i < all.size(); ++i)
            all[i].message.text +=
                others_[i] == 0 ? ")" : fmt::format(", and {} more of this kind)", others_[i]);
        return all;
    }

private:
    std::vector<Diagnostic> firsts_;
    std::vector<std::size_t> others_;
};

}  // namespace optmc
