// Finds one value in a result's tree.
#include "io/output/find_path.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

namespace optmc::io {
namespace {

// Enters only the objects and list items that lie on the path.
class PathFinder final : public TreeWriter {
public:
    // `path` is empty or starts with a dot, as does the rest of it at each depth.
    PathFinder(std::string_view path, TreeWriter& target) : target_(&target), from_value_(path) {}

    [[nodiscard]] bool found() const { return found_; }

    TreeWriter& key(std::string_view name) override {
        if (forwarding_) {
            target_->key(name);
        } else {
            from_value_ = after(from_container_, name);
        }
        return *this;
    }

    void write_scalar(Scalar scalar) override {
        if (forwarding_ || arrive()) target_->write_scalar(scalar);
    }

    void write_object(Layout layout, const WriteMembers& members) override {
        if (forwarding_ || arrive()) {
            const bool was_forwarding = std::exchange(forwarding_, true);
            target_->write_object(layout, members);
            forwarding_ = was_forwarding;
        } else if (from_value_) {
            const std::string_view outer = std::exchange(from_container_, *from_value_);
            members();
            from_container_ = outer;
        }
    }

    void write_list(Layout layout, std::size_t count, const WriteItem& item) override {
        if (forwarding_ || arrive()) return target_->write_list(layout, count, item);
        if (!from_value_) return;
        const std::string_view path = *from_value_;
        const std::string_view digits = path.substr(1, path.find('.', 1) - 1);
        std::size_t index = 0;
        const auto [end, error] = std::from_chars(digits.begin(), digits.end(), index);
        if (error == std::errc{} && end == digits.end() && index < count) {
            from_value_ = after(path, digits);
            item(*this, index);
        }
    }

private:
    // The rest of `path` after its step to `name`, or nothing if it leads elsewhere.
    static std::optional<std::string_view> after(std::string_view path, std::string_view name) {
        if (!path.substr(1).starts_with(name)) return std::nullopt;
        path.remove_prefix(1 + name.size());
        return path.empty() || path[0] == '.' ? std::optional{path} : std::nullopt;
    }

    // Returns true, at most once, if the path ends at the value that is being written.
    bool arrive() {
        if (found_) from_value_.reset();
        if (!from_value_ || !from_value_->empty()) return false;
        found_ = true;
        return true;
    }

    TreeWriter* target_;
    std::string_view from_container_;             // the rest of the path, from the current object
    std::optional<std::string_view> from_value_;  // from the next value, if that is on the path
    bool forwarding_ = false;                     // inside the value that was found
    bool found_ = false;
};

}  // namespace

bool find_path(const std::function<void(TreeWriter&)>& describe, std::string_view path,
               TreeWriter& target) {
    const std::string steps = path.empty() ? "" : "." + std::string{path};
    PathFinder finder{steps, target};
    describe(finder);
    return finder.found();
}

}  // namespace optmc::io
