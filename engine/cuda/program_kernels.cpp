#include "engine/cuda/program_kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "engine/cuda/gpu.hpp"
#include "engine/cuda/launch.hpp"
#include "engine/devices/gpu_faults.hpp"
#include "engine/run/stopwatch.hpp"

namespace optmc::cuda {
namespace {

constexpr std::size_t most_kernels = 128;
constexpr unsigned multiprocessor_registers = 65'536;
constexpr unsigned roomy_threads = 256;  // on a multiprocessor, with 255 registers each
constexpr std::uint64_t memory_share =
    8;  // programs may keep values in an eighth of the GPU's memory

bool same_code(const Program& a, const Program& b) {
    return &a == &b || (a.hash == b.hash && a.own_cells == b.own_cells && a.memory == b.memory &&
                        a.code == b.code);
}

// Twice the threads hide more latency, but each has half the registers, which a loop needs. A
// reverse pass needs all that a thread can have.
unsigned most_threads_for(const Program& program, const KernelKind& kind) {
    if (kind.reverse || kind.has_few_warps) return roomy_threads;
    return std::ranges::count(program.code, Op::repeat, &Instruction::op) > 0 ? 512 : 1024;
}

CUmodule compile(const std::string& ptx, unsigned most_threads) {
    std::string log(1000, '\0');
    std::array options{CU_JIT_MAX_REGISTERS, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                       CU_JIT_ERROR_LOG_BUFFER};
    std::array values{reinterpret<void*>(std::size_t{
                          std::min(multiprocessor_registers / most_threads / 8 * 8, 255U)}),
                      reinterpret<void*>(log.size()), static_cast<void*>(log.data())};
    CUmodule module = nullptr;
    const CUresult status = OPTMC_DRIVER_FUNCTION(cuModuleLoadDataEx)(
        &module, ptx.c_str(), options.size(), options.data(), values.data());
    if (status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
        int driver = 0;
        OPTMC_DRIVER(cuDriverGetVersion, &driver);
        throw RunError(
            fmt::format("the driver is for CUDA {}, and cannot compile the kernels of this build, "
                        "which is for CUDA {}: "
                        "update the driver, build with an older toolkit, or use the cpu backend",
                        cuda_version_name(driver), toolkit_version()));
    }
    check_driver(status, fmt::format("compiling a kernel ({})", log.c_str()).c_str());
    return module;
}

}  // namespace

KernelKind kind_of(const Task& task, bool stored) {
    const DrawSource fresh =
        task.streams.generator == Generator::philox ? DrawSource::philox : DrawSource::twister;
    return {.precision = task.precision,
            .source = stored ? DrawSource::stored : fresh,
            .is_mirrored = task.is_antithetic()};
}

void stage_programs(const Task& task, const TransferBlock& host) {
    if (task.programmed() == nullptr) return;
    const std::span members(host.members, task.subjects.size());
    std::iota(members.begin(), members.end(), 0);
    std::ranges::stable_sort(members, {},
                             [&](std::uint64_t i) { return task.subjects[i].path->program->hash; });
    double* end = host.tables;
    for (std::size_t i = 0; i < task.subjects.size(); ++i) {
        host.table_starts[i] = end - host.tables;
        end = std::ranges::copy(task.subjects[i].path->table, end).out;
    }
}

CUresult ProgramKernels::unload(CUmodule module) {
    return OPTMC_DRIVER_FUNCTION(cuModuleUnload)(module);
}

bool ProgramKernels::has(const Program& program) const {
    return std::ranges::any_of(
        kernels_, [&](const Kernel& kernel) { return same_code(*kernel.program, program); });
}

const ProgramKernels::Kernel& ProgramKernels::kernel_for(
    const std::shared_ptr<const Program>& program, const KernelKind& kind) {
    const auto known = std::ranges::find_if(kernels_, [&](const Kernel& kernel) {
        return kernel.kind == kind && same_code(*kernel.program, *program);
    });
    if (known != kernels_.end()) {
        kernels_.splice(kernels_.begin(), kernels_, known);
        return kernels_.front();
    }
    if (kernels_.size() == most_kernels) {
        OPTMC_CUDA(cudaDeviceSynchronize());
        kernels_.pop_back();
    }
    const Marker marker("compiling");
    const Stopwatch stopwatch;
    const PtxModule ptx = ptx_module(*program, kind);
    const unsigned threads = most_threads_for(*program, kind);
    Kernel kernel{
        program, kind, threads, {compile(ptx.text, threads), {current_device()}}, nullptr};
    OPTMC_DRIVER(cuModuleGetFunction, &kernel.function, kernel.module.get(), ptx.kernel.c_str());
    compiling_ = {compiling_.kernels + 1, compiling_.seconds + stopwatch.seconds()};
    return kernels_.emplace_front(std::move(kernel));
}

LaunchShape ProgramKernels::launch(const Task& task, Work work, const TransferBlock& host,
                                   const GpuInfo& gpu, cudaStream_t stream) {
    const auto program_at = [&](std::size_t place) {
        return task.subjects[host.members[place]].path->program;
    };
    LaunchShape shape;
    for (std::size_t first = 0, end = 0; first < task.subjects.size(); first = end) {
        while (end < task.subjects.size() && same_code(*program_at(first), *program_at(end))) ++end;
        work.members = work.transfer.members + first;
        work.positions = static_cast<unsigned>(end - first);
        KernelKind kind = kind_of(task, work.draws.stored != nullptr);
        // Only a large program is worth compiling in two ways.
        kind.has_few_warps =
            program_at(first)->memory > 0 && task.layout.chunks() * task.subjects.size() * lanes <=
                                                 std::uint64_t{gpu.multiprocessors} * roomy_threads;
        shape = launch(kernel_for(program_at(first), kind), task, work, gpu, stream);
    }
    return shape;
}

LaunchShape ProgramKernels::launch(const Kernel& kernel, const Task& task, Work work,
                                   const GpuInfo& gpu, cudaStream_t stream) {
    work.warp_memory = std::size_t{group_paths} * kernel.program->memory *
                       (task.precision == Precision::float64 ? 8 : 4);
    const std::uint64_t most_warps = std::max<std::uint64_t>(
        1, gpu.memory_bytes / memory_share / std::max<std::size_t>(1, work.warp_memory));
    const std::uint64_t block_warps =
        std::clamp<std::uint64_t>(most_warps / gpu.multiprocessors, 1, kernel.most_threads / lanes);
    const Blocks blocks(task, work, gpu, static_cast<unsigned>(block_warps * lanes));
    OPTMC_DRIVER(cuFuncSetAttribute, kernel.function,
                 CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, blocks.most_shared_bytes);
    int resident = 0;
    OPTMC_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, &resident, kernel.function,
                 static_cast<int>(blocks.threads), blocks.shared_bytes);

    const std::uint64_t warps = blocks.threads / lanes;
    const std::uint64_t count =
        std::min<std::uint64_t>(blocks.with_work(resident), most_warps / warps);
    const std::uint64_t items = work.chunks.size() * work.positions;
    work.memory = memory_.reserve((work.keeps_memory ? items : std::min(count * warps, items)) *
                                  work.warp_memory);
    std::array<void*, 1> arguments{&work};
    OPTMC_DRIVER(cuLaunchKernel, kernel.function, static_cast<unsigned>(count), 1, 1,
                 blocks.threads, 1, 1, blocks.shared_bytes, stream, arguments.data(), nullptr);
    return blocks.shape(resident);
}

}  // namespace optmc::cuda
