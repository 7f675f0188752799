// Finds out whether a launcher started this process, and which.
//
// The environment alone cannot say. A step's variables are inherited by its shell, by the steps
// that the shell starts, and by the batch jobs that it submits, and SLURM overwrites only some.
#include "apps/launcher.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <sstream>
#include <thread>

#include "io/text/numbers.hpp"

namespace optmc::apps {
namespace {

std::string_view variable_text(const char* name) {
    const char* const text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): no threads yet
    return text == nullptr ? "" : text;
}

std::optional<int> variable(const char* name) {
    const auto number = io::parse_count(variable_text(name));
    if (!number || *number > std::numeric_limits<int>::max()) return std::nullopt;
    return static_cast<int>(*number);
}

std::string process_file(int process, const char* name) {
    std::ostringstream text;
    text << std::ifstream(fmt::format("/proc/{}/{}", process, name)).rdbuf();
    return text.str();
}

// The process that SLURM started, which is this one or an ancestor.
struct SlurmTask {
    int id = 0;
    int group = 0;
    bool has_terminal = false;
    bool is_batch_script = false;
};

// Gives nothing if the process cannot be seen, as from inside a container.
std::optional<SlurmTask> find_slurm_task() {
    SlurmTask task{.id = variable("SLURM_TASK_PID").value_or(0)};
    const std::string status = process_file(task.id, "stat");
    std::istringstream after_name(status.substr(status.rfind(')') + 1));
    char state = 0;
    int parent = 0;
    int session = 0;
    int terminal = 0;
    if (!(after_name >> state >> parent >> task.group >> session >> terminal)) return std::nullopt;
    task.has_terminal = terminal != 0;
    // The second test serves where other users' processes are hidden.
    task.is_batch_script =
        process_file(parent, "cmdline").find(".batch]") != std::string::npos ||
        process_file(task.id, "cmdline").find("/slurm_script") != std::string::npos;
    return task;
}

// SLURM names a PMIx namespace for its job and step, so one that was inherited can be told.
bool pmix_is_of_another_step() {
    const std::string_view name = variable_text("PMIX_NAMESPACE");
    const auto job = variable("SLURM_JOB_ID");
    const auto step = variable("SLURM_STEP_ID");
    return job && step && name.starts_with("slurm.pmix.") &&
           name != fmt::format("slurm.pmix.{}.{}", *job, *step);
}

// srun --pty gives task 0 a terminal. If that runs a shell, no other task runs its commands.
bool is_typed_in_a_shell(const Launch& step, const std::optional<SlurmTask>& task) {
    if (!variable("SLURM_PTY_PORT") || step.task != 0 || step.direct) return false;
    if (!task) return !step.joinable || ::isatty(STDIN_FILENO) == 1 || ::isatty(STDERR_FILENO) == 1;
    // An interactive shell puts each command in a process group of its own, and a script does not.
    return task->has_terminal && (!step.joinable || task->group != ::getpgrp());
}

Launch slurm_step(int tasks, bool has_pmi) {
    const std::optional<SlurmTask> task = find_slurm_task();
    const Launch step{.launcher = "srun",
                      .tasks = tasks,
                      .task = variable("SLURM_PROCID").value_or(0),
                      .joinable = has_pmi && tasks > 1,
                      .direct = task && task->id == ::getpid()};
    return (task && task->is_batch_script) || is_typed_in_a_shell(step, task) ? Launch{} : step;
}

}  // namespace

Launch find_launch() {
    // srun comes last, as the others' processes inherit its variables inside a SLURM job.
    if (const auto tasks = variable("OMPI_COMM_WORLD_SIZE")) {
        return {.launcher = "mpirun",
                .tasks = tasks,
                .task = variable("OMPI_COMM_WORLD_RANK").value_or(0),
                .joinable = true,
                .direct = variable_text("OMPI_COMMAND") == program_invocation_short_name &&
                          variable("OMPI_NUM_APP_CTX") == 1};
    }
    const auto pmix_rank = pmix_is_of_another_step() ? std::nullopt : variable("PMIX_RANK");
    const auto pmi_rank = pmix_rank ? pmix_rank : variable("PMI_RANK");
    const auto pmi_tasks = variable("PMI_SIZE");
    const bool from_hydra = pmi_rank && variable("MPI_LOCALNRANKS");  // MPICH's and Intel's mpiexec
    // A batch script has SLURM_NTASKS, but is no step.
    const auto step_tasks = variable("SLURM_STEP_NUM_TASKS");
    if (step_tasks && !from_hydra && pmi_tasks.value_or(*step_tasks) == step_tasks) {
        return slurm_step(*step_tasks, pmi_rank.has_value());
    }
    if (!pmi_rank) return {};
    return {.launcher = "the launcher", .tasks = pmi_tasks, .task = *pmi_rank, .joinable = true};
}

bool mark_as_joined(const Launch& launch) {
    const std::string_view folder = variable_text("PMIX_SERVER_TMPDIR");
    const std::string_view name = variable_text("PMIX_NAMESPACE");
    // A folder that is not the launch's own would keep the mark for good.
    const bool is_own = folder.find("/ompi.") != std::string_view::npos ||
                        folder.find("/pmix.") != std::string_view::npos;
    if (!is_own || name.empty()) return false;
    const std::string mark = fmt::format("{}/optmc-joined-{}-{}", folder, name, launch.task);
    const int file = ::open(mark.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file >= 0) ::close(file);
    return file < 0 && errno == EEXIST;
}

// On SIGTERM it would wait just the same.
bool kill_open_mpi_parent() {
    constexpr std::chrono::milliseconds to_pass_on_output{500};
    std::this_thread::sleep_for(to_pass_on_output);
    const pid_t parent = ::getppid();
    std::error_code hidden;
    const auto name =
        std::filesystem::read_symlink(fmt::format("/proc/{}/exe", parent), hidden).filename();
    return (name == "orterun" || name == "orted") && ::kill(parent, SIGKILL) == 0;
}

}  // namespace optmc::apps
