#include "cuda/log.h"

#include "base/text.h"

#include <algorithm>
#include <charconv>

namespace slanglens::cuda {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t mostErrors = 20;

/// The line of Slang in a place such as "/a/b.slang(12)".
SourceRange slangLine(const ir::Module& module, std::string_view place) {
    const size_t open = place.rfind('(');
    if (open == npos)
        return {};
    uint32_t line = 0;
    std::from_chars(place.data() + open + 1, place.data() + place.size(), line);
    for (const ir::Origin& origin : module.origins) {
        const SourcePointer& file = origin.range.file;
        if (origin.isLibrary || !file || file->path() != place.substr(0, open) || line == 0 || line > file->lineCount())
            continue;
        const std::string_view text = file->lineText(line - 1);
        const auto at = [&](size_t column) { return file->lineStart(line - 1) + static_cast<uint32_t>(column); };
        return {file, at(std::min(text.find_first_not_of(" \t"), text.size())), at(text.size())};
    }
    return {};
}

/// An error in a prelude, or in a header that one includes, belongs with the inline CUDA that asked for it.
SourceRange inlineCudaOrEntry(const ir::Module& module) {
    for (const ir::Function& function : module.functions)
        for (const ir::Instruction& instruction : function.instructions)
            if (instruction.op == ir::Op::InlineCuda)
                return module.userRange(instruction.origin);
    return rangeOfEntry(module, 0);
}

std::string withAdvice(std::string_view message) {
    constexpr std::pair<std::string_view, std::string_view> advice[] = {
        {"open source file \"cuda", "install CUDA's headers beside NVRTC, or name their folder with -I"},
        {"too much shared data", "CUDA allows a kernel 48 KiB of 'groupshared' variables"},
        {"parameter space", "pass a large array or struct in a tensor or buffer"},
        {"libnvrtc-builtins", "that library belongs beside NVRTC, so install NVRTC again"},
    };
    for (const auto& [symptom, remedy] : advice)
        if (message.find(symptom) != npos)
            return concat("NVRTC: ", message, "; ", remedy);
    return concat("NVRTC: ", message);
}

} // namespace

std::vector<std::string_view> splitLines(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        lines.push_back(text.substr(0, text.find('\n')));
        text.remove_prefix(std::min(text.size(), lines.back().size() + 1));
    }
    return lines;
}

SourceRange rangeOfEntry(const ir::Module& module, uint32_t entry) {
    return entry < module.entries.size() ? module.userRange(module[module.entries[entry].function].origin)
                                         : SourceRange{};
}

Diagnostics readErrors(const ir::Module& module, std::string_view log) {
    Diagnostics errors;
    for (const std::string_view line : splitLines(log)) {
        const size_t marker = std::min(line.find("): error"), line.find("): catastrophic error"));
        if (marker != npos && !line.starts_with(' ')) {
            const std::string_view place = line.substr(0, marker + 1);
            const std::string_view message = line.substr(std::min(line.size(), line.find(": ", marker + 2) + 2));
            if (const SourceRange range = slangLine(module, place); range.file)
                errors.emplace_back(Code::DeviceError, range, withAdvice(message));
            else
                errors.emplace_back(Code::DeviceError, inlineCudaOrEntry(module),
                                    withAdvice(concat(place, ": ", message)));
        } else if (line.starts_with("ptxas") && line.find("error   :") != npos) {
            errors.emplace_back(Code::DeviceError, rangeOfEntry(module, 0),
                                withAdvice(line.substr(line.find(": ") + 2)));
        }
        if (errors.size() == mostErrors)
            break;
    }
    if (errors.empty())
        errors.emplace_back(Code::DeviceError, rangeOfEntry(module, 0), withAdvice(log.substr(0, log.find('\n'))));
    return errors;
}

} // namespace slanglens::cuda
