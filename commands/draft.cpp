// The temporary file of an output. Its name is .optmc-PROCESS-ATTEMPT-BOOT.tmp.
#include "commands/draft.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <fstream>
#include <optional>
#include <utility>

#include "commands/output_file.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::commands {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view draft_prefix = ".optmc-";
constexpr std::string_view draft_suffix = ".tmp";

std::error_code error_unless(bool done) {
    return done ? std::error_code{} : std::error_code{errno, std::generic_category()};
}

bool flush(int descriptor) {
    return ::fsync(descriptor) == 0 || errno == EINVAL;  // EINVAL: no fsync here
}

// Names this boot of this machine, which its containers share. They all see each other's locks.
std::string boot_mark() {
    std::string id;
    std::getline(std::ifstream("/proc/sys/kernel/random/boot_id"), id, '-');
    return id;
}

bool is_mounted_alone(const fs::path& path) {
    struct statx file {};
    struct statx folder {};
    return ::statx(AT_FDCWD, path.c_str(), 0, 0, &file) == 0 &&
           ::statx(AT_FDCWD, path.parent_path().c_str(), 0, 0, &folder) == 0 &&
           ((file.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0 ||
            file.stx_dev_major != folder.stx_dev_major ||
            file.stx_dev_minor != folder.stx_dev_minor);
}

struct DraftMaker {
    pid_t process;
    std::optional<std::string> boot;  // release 0.1 gave none, and took no lock
};

std::optional<DraftMaker> maker_of(std::string_view name) {
    if (!name.starts_with(draft_prefix) || !name.ends_with(draft_suffix)) return std::nullopt;
    name.remove_prefix(draft_prefix.size());
    name.remove_suffix(draft_suffix.size());
    const auto parts = io::split(name, '-');
    const pid_t process = io::digits_value(parts[0], 9);
    if (process == 0 || parts.size() < 2 || parts.size() > 3 || !io::parse_count(parts[1])) {
        return std::nullopt;
    }
    return DraftMaker{process,
                      parts.size() == 3 ? std::optional<std::string>{parts[2]} : std::nullopt};
}

// Takes the draft's lock, if it can.
bool is_stale(int draft, const DraftMaker& maker) {
    constexpr std::time_t day = 86'400;
    struct stat file {};
    if (::fstat(draft, &file) != 0 || !S_ISREG(file.st_mode) || file.st_uid != ::geteuid()) {
        return false;
    }
    const bool locked = ::flock(draft, LOCK_EX | LOCK_NB) == 0;
    if (!locked && errno == EWOULDBLOCK) return false;
    // On some cluster file systems a lock shows only on the node that took it.
    if (maker.boot && maker.boot != boot_mark()) return std::time(nullptr) - file.st_mtime > day;
    return (locked && maker.boot) || (::kill(maker.process, 0) != 0 && errno == ESRCH);
}

}  // namespace

void remove_stale_drafts(const fs::path& folder) {
    // A farm of tasks may write a million results to one folder, and must not each list them all.
    constexpr int most_entries = 20'000;
    std::error_code error;
    fs::directory_iterator entry(folder, error);
    for (int seen = 0; entry != fs::directory_iterator{} && seen < most_entries;
         ++seen, entry.increment(error)) {
        const fs::path& path = entry->path();
        const auto maker = maker_of(path.filename().native());
        const int draft =
            maker ? ::open(path.c_str(), O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
        if (draft < 0) continue;
        if (maker && is_stale(draft, *maker)) ::unlink(path.c_str());
        ::close(draft);
    }
}

Draft::Draft(fs::path target) : target_(std::move(target)) {
    open_beside_target();
    // A container's one writable file may lie in a read-only folder.
    if (error_ && is_mounted_alone(target_)) open_unnamed();
}

Draft::~Draft() {
    if (!path_.empty()) ::unlink(path_.c_str());
    if (descriptor_ >= 0) ::close(descriptor_);
}

void Draft::open_beside_target() {
    // Another container may have the same process id, and a dead process may have left its draft.
    for (int attempt = 0, lost = 0; descriptor_ < 0; ++attempt) {
        const fs::path path =
            target_.parent_path() / fmt::format("{}{}-{}-{}{}", draft_prefix, ::getpid(), attempt,
                                                boot_mark(), draft_suffix);
        const int file = ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file < 0 && errno == EEXIST) continue;
        error_ = error_unless(file >= 0);
        if (error_) return;
        // Until it is locked, another run may take it for stale. That does not happen often, so if
        // it seems to, the file system's locks are at fault and the draft goes without.
        const bool taken = ::flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        if ((taken || ::access(path.c_str(), F_OK) != 0) && ++lost <= 3) {
            ::unlink(path.c_str());
            ::close(file);
            continue;
        }
        descriptor_ = file;
        path_ = path;
    }
    if (struct stat old{}; ::stat(target_.c_str(), &old) == 0) {
        ::fchmod(descriptor_, old.st_mode & ACCESSPERMS);
    }
}

void Draft::open_unnamed() {
    std::error_code none;
    descriptor_ =
        ::open(fs::temp_directory_path(none).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (descriptor_ < 0) descriptor_ = ::memfd_create("optmc", MFD_CLOEXEC);
    error_ = error_unless(descriptor_ >= 0);
}

std::error_code Draft::read_back(std::size_t first, const Taker& take) const {
    std::array<char, 1 << 16> block{};
    for (auto done = static_cast<off_t>(first);;) {
        const ssize_t count = ::pread(descriptor_, block.data(), block.size(), done);
        if (count <= 0) return error_unless(count == 0);
        if (const auto error = take({block.data(), static_cast<std::size_t>(count)})) return error;
        done += count;
    }
}

std::error_code Draft::replace_target() {
    if (path_.empty()) return copy_into_target();
    if (!flush(descriptor_) || ::rename(path_.c_str(), target_.c_str()) != 0) {
        // A mount point cannot be replaced.
        return errno == EBUSY || errno == EXDEV ? copy_into_target() : error_unless(false);
    }
    path_.clear();
    return {};
}

std::error_code Draft::copy_into_target() const {
    const int target = ::open(target_.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC);
    std::error_code error = error_unless(target >= 0);
    if (!error)
        error = read_back(0, [&](std::string_view text) { return write_all(target, text); });
    if (!error) error = error_unless(flush(target));
    if (target >= 0) ::close(target);
    return error;
}

}  // namespace optmc::commands
