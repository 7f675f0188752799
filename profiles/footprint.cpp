// Runs a command, and then prints a JSON line with its wall time and peak resident memory.
// A child's peak starts from its parent's, so a parent as large as Python cannot measure it.
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

int main(int argc, char** argv) {
    const auto start = std::chrono::steady_clock::now();
    pid_t child = 0;
    int status = 0;
    rusage usage{};
    if (argc < 2 || posix_spawnp(&child, argv[1], nullptr, nullptr, argv + 1, environ) != 0 ||
        wait4(child, &status, 0, &usage) != child) {
        std::fputs("usage: footprint PROGRAM [ARGUMENTS], with a program that exists\n", stderr);
        return 2;
    }
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    std::printf("{\"process_seconds\": %.6f, \"peak_mib\": %.1f}\n", took.count(),
                static_cast<double>(usage.ru_maxrss) / 1024);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
