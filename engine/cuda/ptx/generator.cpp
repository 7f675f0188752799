// Writes a program's loops, branches, table and memory as PTX, and pastes that into the kernel.
#include "engine/cuda/ptx/generator.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "engine/cuda/ptx/fragments.hpp"
#include "engine/cuda/ptx/tape.hpp"

namespace optmc::cuda {
namespace {

constexpr std::size_t most_hoisted = 16;  // constants; each holds its register for a whole loop

// The loop that instruction i opens has the registers %row(i), %rows(i) and %passes(i).
class PtxWriter : PtxTape {
public:
    PtxWriter(const Program& program, const KernelKind& kind)
        : PtxTape(program, kind),
          program_(program),
          code_(program.code),
          kind_(kind),
          is_hoisted_(code_.size()) {}

    [[nodiscard]] std::string declarations() const {
        return fmt::format(
            ".reg .{} %x<{}>;\n.reg .b32 %word<{}>;\n"
            "mov.b32 %word{}, {};\nmov.b32 %word{}, {};\nmov.b32 %word{}, {};\n",
            real_, x_register::count, word_register::count, word_register::output_count,
            program_.outputs, word_register::is_mirrored, kind_.is_mirrored ? 1 : 0,
            word_register::by_lane, kind_.reverse && kind_.reverse->by_lane ? 1 : 0);
    }

    // The block that walks one group.
    std::string block() {
        begin_block();
        write_range(1, code_.size(), {0, paths_per_lane});
        return std::move(text_) + "}\n";
    }

private:
    struct PathRange {
        int first;
        int end;
    };

    void begin_block() {
        text_ = "{\n";
        declare_values();
        line(".reg .b64 %row<{}>, %lists, %memory, %place, %factor", code_.size());
        line(".reg .s32 %rows<{0}>, %passes<{0}>, %first, %second;\n.reg .f64 %cell, %slope",
             code_.size());
        line(".reg .f32 %short_cell, %short_slope");
        line("mov.b64 %row0, {}", wide(word_register::first));
        line("mov.b64 %memory, {}", wide(word_register::second));
        line("cvta.to.global.u64 %row0, %row0;\ncvta.to.global.u64 %memory, %memory");
        line("add.s64 %lists, %row0, {}", 8 * program_.own_cells);
        if (!kind_.reverse) return;
        line(".reg .b64 %notes;\nmul.wide.u32 %notes, %word{}, 8", word_register::whole);
        begin_tape(value_bytes() * program_.memory);
    }

    [[nodiscard]] std::int64_t value_bytes() const { return std::int64_t{group_paths} * bytes_; }

    static bool is_for_all_paths(Op op) {
        return op == Op::draw || op == Op::load || op == Op::pop || op == Op::seed ||
               !gives_value(op);
    }

    // The address of an instruction's cell, or of a later one.
    [[nodiscard]] std::string cell_of(const Instruction& one, int later = 0) const {
        return fmt::format("[%row{}+{}]", loops_.back(), 8 * (one.cell + later));
    }

    void load_whole(const Instruction& one) {
        line("ld.global.nc.v2.s32 {{%first, %second}}, {}", cell_of(one));
    }

    void write_range(std::size_t first, std::size_t end, PathRange paths) {
        for (std::size_t i = first; i < end; ++i) {
            const Instruction& one = code_[i];
            if (opens_region(one.op)) {
                add_held();
                write_region(i, paths);
                i = one.end;
            } else if (one.op == Op::constant) {
                if (!is_hoisted_[i]) load_constant(one);
            } else if (is_for_all_paths(one.op)) {
                write_for_all_paths(one);
            } else if ((one.op == Op::divide || one.op == Op::sqrt) && bytes_ == 8 &&
                       paths.end - paths.first > 1) {
                write_with_one_branch(one);
            } else if (one.op == Op::lookup || one.op == Op::slope) {
                write_lookup(one, paths);
            } else if (one.op != Op::literal) {
                if (one.op == Op::poisson) give_cells(one);
                for (int path = paths.first; path < paths.end; ++path) write_arithmetic(one, path);
            }
        }
        add_held();
    }

    void give_cells(const Instruction& one) {
        line("ld.global.nc.v2.b32 {}, {}", wide(word_register::first), cell_of(one));
        line("ld.global.nc.v2.b32 {}, {}", wide(word_register::second), cell_of(one, 1));
    }

    void write_lookup(const Instruction& one, PathRange paths) {
        load_whole(one);
        line("mad.wide.s32 %factor, %first, 8, %lists;\nsub.s32 %second, %second, 1");
        for (int path = paths.first; path < paths.end; ++path) {
            const std::string x = name_of(one.operands[0], path);
            line("cvt.rzi.u32.{} %first, {};\nmin.u32 %first, %first, %second", real_, x);
            line("mad.wide.u32 %place, %first, 16, %factor");
            if (one.op == Op::slope) {
                line("ld.global.nc.f64 {}, [%place+8]", name_of(one.result, path));
                continue;
            }
            line("ld.global.nc.v2.f64 {{%cell, %slope}}, [%place]");
            if (bytes_ == 4)
                line("cvt.rn.f32.f64 %short_cell, %cell;\ncvt.rn.f32.f64 %short_slope, %slope");
            line("fma.rn.{0} {1}, {2}, %{3}slope, %{3}cell", real_, name_of(one.result, path), x,
                 bytes_ == 4 ? "short_" : "");
        }
    }

    void load_constant(const Instruction& one) {
        line("ld.global.nc.f64 %cell, {}", cell_of(one));
        line("{} %k{}, %cell", bytes_ == 8 ? "mov.f64" : "cvt.rn.f32.f64", one.result);
    }

    void write_region(std::size_t first, PathRange paths) {
        const Instruction& opening = code_[first];
        if (opening.op == Op::repeat) return write_loop(first);
        if (opening.op == Op::shortcut) return write_range(first + 1, opening.end, paths);
        if (opening.op == Op::where && is_arithmetic(first + 1, opening.end))
            return write_path_by_path(first, paths);
        if (opening.op == Op::when) {
            load_whole(opening);
            line("setp.ne.s32 %go, %first, 0");
        } else {
            line("mov.pred %go, {}", name_of(opening.operands[0], 0));
            for (int path = 1; path < paths_per_lane; ++path)
                line("or.pred %go, %go, {}", name_of(opening.operands[0], path));
            line("vote.sync.any.pred %go, %go, -1");
        }
        line("@!%go bra.uni AFTER_{}", first);
        write_range(first + 1, opening.end, paths);
        label("AFTER", first);
    }

    [[nodiscard]] bool is_arithmetic(std::size_t first, std::size_t end) const {
        return std::ranges::all_of(code_.subspan(first, end - first), [](const Instruction& one) {
            return !is_for_all_paths(one.op);
        });
    }

    // A quarter as many paths are four times as likely to skip the region.
    void write_path_by_path(std::size_t first, PathRange paths) {
        for (int path = paths.first; path < paths.end; ++path) {
            const std::size_t number = first * paths_per_lane + path;
            line("@!{} bra SKIPPED_{}", name_of(code_[first].operands[0], path), number);
            write_range(first + 1, code_[first].end, {path, path + 1});
            label("SKIPPED", number);
        }
    }

    void write_loop(std::size_t first) {
        const Instruction& opening = code_[first];
        load_whole(opening);
        line("mad.wide.s32 %row{0}, %first, 8, %lists;\nmov.s32 %rows{0}, %second", first);
        if (opening.row_step() < 0) {
            line("sub.s32 %second, %second, 1;\nmad.wide.s32 %row{0}, %second, {1}, %row{0}", first,
                 -8 * opening.row_step());
        }
        loops_.push_back(first);
        label("ROW", first);
        line("ld.global.nc.s32 %passes{0}, [%row{0}]", first);
        hoist_constants(first + 2, opening.end);
        label("PASS", first);
        write_range(first + 2, opening.end, {0, paths_per_lane});
        line(
            "sub.s32 %passes{0}, %passes{0}, 1;\nsetp.gt.s32 %go, %passes{0}, 0;\n@%go bra.uni "
            "PASS_{0}",
            first);
        line("add.s64 %row{0}, %row{0}, {1}", first, 8 * opening.row_step());
        line("sub.s32 %rows{0}, %rows{0}, 1;\nsetp.gt.s32 %go, %rows{0}, 0;\n@%go bra.uni ROW_{0}",
             first);
        loops_.pop_back();
    }

    // An innermost loop loads its constants once a row, except those that it may skip.
    void hoist_constants(std::size_t first, std::size_t end) {
        std::vector<std::size_t> constants;
        for (std::size_t i = first; i < end; ++i) {
            if (code_[i].op == Op::repeat) return;
            if (code_[i].op == Op::when || code_[i].op == Op::where) i = code_[i].end;
            if (code_[i].op == Op::constant && constants.size() < most_hoisted)
                constants.push_back(i);
        }
        for (const std::size_t i : constants) {
            load_constant(code_[i]);
            is_hoisted_[i] = true;
        }
    }

    // Leaves in %place the address of the value in memory that the instruction's cell names.
    void find_in_memory(const Instruction& one) {
        load_whole(one);
        line("mad.wide.s32 %place, %first, {}, %memory", value_bytes());
        if (one.offset != 0) line("add.s64 %place, %place, {}", value_bytes() * one.offset);
    }

    void write_for_all_paths(const Instruction& one) {
        const std::vector<std::string> paths =
            on_each_path(gives_value(one.op) ? one.result : one.operands[0]);
        switch (one.op) {
            case Op::draw: paste("optmc_draw_" + kind_.name()); return take(paths);
            case Op::rewind: return paste("optmc_rewind_" + kind_.name());
            case Op::output:
                return give(x_register::outputs + static_cast<int>(one.immediate) * paths_per_lane,
                            paths);
            case Op::accumulate: return write_accumulation(one, paths);
            case Op::correlate: return write_correlation(one);
            case Op::seed: paste("optmc_seed"); return take(paths);
            case Op::push: return write_push(paths);
            case Op::pop: return write_pop(paths);
            case Op::tally:
            case Op::scatter:
            case Op::outer: return write_tally(one, paths);
            default: return write_load_or_store(one, paths);
        }
    }

    void write_tally(const Instruction& one, const std::vector<std::string>& paths) {
        if (one.op == Op::outer || held_ == lanes) add_held();
        line("add.s64 %place, %row{}, %notes", loops_.back());
        line("ld.global.nc.v2.b32 {}, [%place+{}]", wide(word_register::note), 8 * one.cell);
        give(x_register::arguments, paths);
        if (one.op == Op::scatter) {
            give(x_register::arguments + paths_per_lane, on_each_path(one.operands[1]));
            load_whole(one);
            line("sub.s32 %word{}, %second, 1", word_register::whole);
        } else if (one.op == Op::outer) {
            for (const auto& [word, place] : {std::pair{word_register::first, one.array},
                                              std::pair{word_register::second, one.offset}}) {
                line("add.s64 %place, %memory, {}", value_bytes() * place);
                line("cvta.global.u64 %place, %place;\nmov.b64 {}, %place", wide(word));
            }
            line("mov.b32 %word{}, {}", word_register::whole, one.immediate);
        } else {
            line("mov.b32 %word{}, {}", word_register::whole, held_++);
        }
        const std::string way = kind_.reverse.value().has_redux ? "redux" : "shuffles";
        paste(one.op == Op::scatter
                  ? "optmc_scatter"
                  : (one.op == Op::tally ? "optmc_tally_" : "optmc_outer_") + way);
    }

    void add_held() {
        if (std::exchange(held_, 0) > 0) paste("optmc_add_held");
    }

    void write_accumulation(const Instruction& one, const std::vector<std::string>& paths) {
        const std::size_t number = &one - code_.data();
        load_whole(one);
        line("setp.lt.s32 %go, %first, 0;\n@%go bra.uni AFTER_{}", number);
        line("mov.b32 %word{}, %first", word_register::whole);
        give(x_register::arguments, paths);
        paste("optmc_accumulate_" + kind_.name());
        label("AFTER", number);
    }

    void write_correlation(const Instruction& one) {
        find_in_memory(one);
        line("mad.wide.s32 %factor, %second, 8, %lists");
        line("cvta.global.u64 %place, %place;\nmov.b64 {}, %place", wide(word_register::first));
        line("cvta.global.u64 %factor, %factor;\nmov.b64 {}, %factor", wide(word_register::second));
        line("mov.b32 %word{}, {}", word_register::whole, one.immediate);
        paste("optmc_correlate_" + real_);
    }

    // 16 bytes at a time, as in lane_memory.cuh.
    void write_load_or_store(const Instruction& one, std::span<const std::string> paths) {
        find_in_memory(one);
        const int width = 16 / bytes_;
        for (int path = 0; path < paths_per_lane; path += width) {
            const std::string part = fmt::to_string(fmt::join(paths.subspan(path, width), ", "));
            if (one.op == Op::load) {
                line("ld.global.v{}.{} {{{}}}, [%place+{}]", width, real_, part,
                     path * bytes_ * lanes);
            } else {
                line("st.global.v{}.{} [%place+{}], {{{}}}", width, real_, path * bytes_ * lanes,
                     part);
            }
        }
    }

    const Program& program_;
    std::span<const Instruction> code_;
    const KernelKind& kind_;
    std::vector<bool> is_hoisted_;
    std::vector<std::size_t> loops_{0};  // those that are open
    int held_ = 0;                       // the tallies that lanes hold (reverse.cuh)
};

}  // namespace

std::string KernelKind::name() const {
    constexpr std::array sources{"stored", "philox", "twister"};
    return fmt::format("{}_{}", scalar(), sources.at(static_cast<std::size_t>(source)));
}

PtxModule ptx_module(const Program& program, const KernelKind& kind) {
    const std::string name = (kind.reverse ? "optmc_reverse_" : "optmc_run_") + kind.name();
    std::string code{kernel_named(name)};
    const auto fill_in = [&](std::string_view comment, const std::string& text) {
        for (std::size_t at = code.find(comment); at != std::string::npos;
             at = code.find(comment, at + text.size())) {
            code.replace(at, comment.size(), text);
        }
    };
    PtxWriter writer(program, kind);
    fill_in(OPTMC_PTX_DECLARATIONS, writer.declarations());
    fill_in(OPTMC_PTX_PROGRAM, writer.block());
    code.insert(0, preamble_for(code));
    if (kind.reverse && kind.reverse->has_redux) fill_in(".target sm_75", ".target sm_80");
    return {.text = std::move(code), .kernel = name};
}

}  // namespace optmc::cuda
