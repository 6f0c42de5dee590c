#include "workspace/units.h"

#include "workspace/lookup.h"

namespace slanglens::workspace {

ParsedFile& UnitStore::get(File& file, const Options& options) {
    for (const auto& known : parses_[&file])
        if (known->options == options)
            return *known;
    ParsedFile& parsed = *parses_[&file].emplace_back(std::make_unique<ParsedFile>(&file, options));
    const auto findInclude = [this, &parsed](std::string_view spelling, const SourceFile& from,
                                             std::string& problem) -> SourcePointer {
        const auto paths = candidatePaths({std::string(spelling)}, from.path(), parsed.options.searchPaths);
        const File* found = firstPresent(paths, parsed.probes);
        if (found && !found->source)
            problem = found->whyUnreadable();
        return found ? found->source : nullptr;
    };
    parsed.unit.emplace(file.source, syntax::ParseOptions{options.macros, findInclude});
    return parsed;
}

File* UnitStore::firstPresent(const std::vector<std::string>& paths, Set<const File*>& probes) {
    for (const std::string& path : paths) {
        File& file = files_.get(path);
        probes.insert(&file);
        if (file.source || file.isOnDisk)
            return &file;
    }
    return nullptr;
}

std::vector<ParsedFile*> UnitStore::all() const {
    std::vector<ParsedFile*> result;
    for (const auto& [file, parses] : parses_)
        for (const auto& parsed : parses)
            result.push_back(parsed.get());
    return result;
}

void UnitStore::erase(const ParsedFile& parsed) {
    std::erase_if(parses_[parsed.file], [&](const auto& known) { return known.get() == &parsed; });
}

} // namespace slanglens::workspace
