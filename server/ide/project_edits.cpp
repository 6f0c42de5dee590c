#include "ide/project_edits.h"

#include "base/text.h"
#include "ide/source_text.h"
#include "platform/files.h"

#include <algorithm>
#include <filesystem>

namespace slanglens::ide {
namespace {

SourcePointer projectFileOf(Session& session, const std::string& path) {
    session.refresh();
    const workspace::Project& project = session.view(path).root.project();
    if (project.file)
        return project.file;
    // A new one would replace the one that cannot be read.
    if (!project.mistakes.empty())
        throw Refusal(project.mistakes[0].message);
    const auto holder = std::ranges::find_if(session.folders,
                                             [&](const std::string& folder) { return path.starts_with(folder + '/'); });
    const std::string folder = holder == session.folders.end() ? workspace::folderOf(path) : *holder;
    return std::make_shared<SourceFile>(concat(folder, '/', workspace::projectFileName), "");
}

std::string tomlString(std::string_view text) {
    std::string result = "\"";
    for (const char character : text)
        append(result, character == '"' || character == '\\' ? "\\" : "", character);
    return result + '"';
}

/// The first line that starts so, among those before any table if `isAtTop`.
std::optional<uint32_t> findLine(const SourceFile& file, std::string_view start, bool isAtTop) {
    for (uint32_t line = 0; line < file.lineCount(); ++line) {
        const std::string_view text = trimmed(file.lineText(line));
        if (text.starts_with(start))
            return line;
        if (isAtTop && text.starts_with('['))
            break;
    }
    return std::nullopt;
}

void save(const TextEdit& edit, std::string_view setting) {
    const SourceFile& old = *edit.range.file;
    const auto file = std::make_shared<const SourceFile>(old.path(), applyEdits(old, {edit}));
    if (!workspace::parseProject(file).mistakes.empty())
        throw Refusal(concat("cannot add ", setting, " to ", old.path(), "; please add it by hand"));
    const std::string_view text = file->text();
    if (const std::string problem = platform::replaceFile(old.path(), {&text, 1}); !problem.empty())
        throw Refusal(concat("cannot write ", old.path(), ": ", problem));
}

} // namespace

void addMacro(Session& session, const std::string& path, const syntax::MacroDefinition& macro) {
    const SourcePointer file = projectFileOf(session, path);
    const std::string setting = concat(macro.name, " = ", tomlString(macro.value));
    const auto end = static_cast<uint32_t>(file->text().size());
    const std::optional<uint32_t> table = findLine(*file, "[macros]", false);
    save(table ? insertLine(file, *table + 1, setting)
               : TextEdit{{file, end, end}, concat(end > 0 ? "\n" : "", "[macros]\n", setting, '\n')},
         setting);
}

void addSearchPath(Session& session, const std::string& path, const std::string& folder) {
    const SourcePointer file = projectFileOf(session, path);
    const std::string entry =
        tomlString(std::filesystem::path(folder).lexically_relative(workspace::folderOf(file->path())).string());
    const std::optional<uint32_t> line = findLine(*file, "search-paths", true);
    if (!line)
        return save(insertLine(file, 0, concat("search-paths = [", entry, ']')), entry);
    const auto list = static_cast<uint32_t>(file->text().find('[', file->lineStart(*line)) + 1);
    save({{file, list, list}, entry + ", "}, entry);
}

} // namespace slanglens::ide
