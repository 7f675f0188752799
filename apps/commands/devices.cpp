// optmc devices: the CPU, its instruction sets, and each GPU with its geometry limits.
#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <vector>

#include "apps/command.hpp"
#include "apps/layout.hpp"
#include "apps/output.hpp"
#include "io/output/json_writer.hpp"
#include "io/output/records.hpp"
#include "io/text/figures.hpp"
#include "io/text/numbers.hpp"
#include "optmc/machine.hpp"

namespace optmc::apps {
namespace {

io::Record record_of(const GpuInfo& gpu) {
    return {{"number", static_cast<std::uint64_t>(gpu.number)},
            {"name", gpu.name},
            {"compute_capability", gpu.compute_capability},
            {"memory_bytes", gpu.memory_bytes},
            {"multiprocessors", gpu.multiprocessors},
            {"warp_size", gpu.warp_size},
            {"max_block_size", gpu.max_block_size},
            {"max_grid_size", gpu.max_grid_size},
            {"max_threads_per_multiprocessor", gpu.max_threads_per_multiprocessor},
            {"shared_bytes_per_block", gpu.shared_bytes_per_block},
            {"uuid", gpu.uuid}};
}

std::string devices_json(const CpuInfo& cpu, const GpuList& list) {
    std::vector<std::string_view> isas;
    for (const Isa isa : cpu.isas) {
        isas.push_back(name_of(isa));
    }
    std::vector<io::Record> gpus;
    for (const GpuInfo& gpu : list.gpus) {
        gpus.push_back(record_of(gpu));
    }
    return io::to_json([&](io::TreeWriter& out) {
        out.object(io::TreeWriter::Layout::lines, [&] {
            out.key("cpu").object(io::TreeWriter::Layout::one_line, [&] {
                out.field("name", cpu.name);
                out.field("cores", cpu.cores);
                out.field("isas", isas);
            });
            io::write_records(out.key("gpus"), gpus);
            out.field("why_no_gpu", gpus.empty() ? std::optional{list.why_none} : std::nullopt);
        });
    });
}

// A row for each device, in which the other kind's columns are empty.
std::string devices_csv(const CpuInfo& cpu, const GpuList& list) {
    const auto row = [](io::Record start, const io::Record& rest) {
        start.insert(start.end(), rest.begin(), rest.end());
        return start;
    };
    io::Record only_name = record_of({});
    for (io::NamedCell& column : only_name) {
        column.cell = column.name == "name" ? cpu.name : io::Cell{};
    }
    std::vector<io::Record> records{row(
        {{"device", "cpu"}, {"cores", cpu.cores}, {"isas", io::isa_list(cpu.isas)}}, only_name)};
    for (const GpuInfo& gpu : list.gpus) {
        records.push_back(row({{"device", "gpu"}, {"cores", {}}, {"isas", {}}}, record_of(gpu)));
    }
    return io::to_csv(records);
}

std::string devices_table(const CpuInfo& cpu, const GpuList& list) {
    std::string text = fmt::format("CPU: {}\n", cpu.name);
    text += columns({{"  cores granted", fmt::to_string(cpu.cores)},
                     {"  instruction sets", io::isa_list(cpu.isas)}},
                    "<<");
    for (const GpuInfo& gpu : list.gpus) {
        text += fmt::format("\nGPU {}: {}\n", gpu.number, gpu.name);
        text += columns(
            {{"  UUID", gpu.uuid},
             {"  compute capability", gpu.compute_capability},
             {"  memory", io::with_commas(gpu.memory_bytes >> 20) + " MiB"},
             {"  multiprocessors", io::with_commas(gpu.multiprocessors)},
             {"  threads per multiprocessor", io::with_commas(gpu.max_threads_per_multiprocessor)},
             {"  warp size", io::with_commas(gpu.warp_size)},
             {"  largest block size", io::with_commas(gpu.max_block_size)},
             {"  largest grid size", io::with_commas(gpu.max_grid_size)},
             {"  shared memory per block",
              io::with_commas(gpu.shared_bytes_per_block >> 10) + " KiB"}},
            "<<");
    }
    if (list.gpus.empty()) text.append("\n").append(paragraph(list.why_none, "No GPU: "));
    for (const std::string& fault : list.faults) {
        if (!list.gpus.empty()) text.append("\n").append(paragraph(fault, "Not usable: "));
    }
    return text;
}

ExitCode run_devices(const Invocation& invocation) {
    const Output output{invocation.inputs, *invocation.ranks};
    invocation.on_first_rank([&] {
        const CpuInfo cpu = cpu_info();
        const GpuList gpus = find_gpus();
        switch (output.format()) {
            case io::Format::json: return output.write(devices_json(cpu, gpus));
            case io::Format::csv: return output.write(devices_csv(cpu, gpus));
            case io::Format::table: return output.write(devices_table(cpu, gpus));
        }
    });
    return ExitCode::done;
}

}  // namespace

Command devices_command() {
    return {
        .name = "devices",
        .summary = "list the CPU, its instruction sets, and each GPU with its limits",
        .description =
            "Lists what this process can run on: the CPU with the cores granted and the usable "
            "instruction sets, and each GPU with the limits of --block-size and --grid-size.",
        .example = "optmc devices --format json",
        .fields = {io::Field::mpi, io::Field::format, io::Field::output},
        .joins_ranks = false,
        .run = run_devices,
    };
}

}  // namespace optmc::apps
