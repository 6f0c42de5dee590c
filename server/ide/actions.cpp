#include "ide/actions.h"

#include "base/text.h"
#include "ide/folders.h"
#include "ide/source_text.h"
#include "workspace/levels.h"
#include "workspace/lookup.h"

#include <algorithm>
#include <filesystem>

namespace slanglens::ide {
namespace {

namespace fs = std::filesystem;
using syntax::DeclKind;

constexpr size_t none = std::string_view::npos;

/// How `from` would name `target` after `import`.
std::string importSpelling(const std::string& target, const std::string& from, std::vector<std::string> folders) {
    folders.insert(folders.begin(), workspace::folderOf(from));
    for (const std::string& folder : folders) {
        std::string name =
            fs::path(target).lexically_relative(fs::absolute(folder).lexically_normal()).replace_extension();
        std::ranges::replace(name, '-', '_');
        if (std::ranges::all_of(name, [](char character) { return isNameCharacter(character) || character == '/'; })) {
            std::ranges::replace(name, '/', '.');
            return name;
        }
    }
    return concat('"', fs::path(target).lexically_relative(folders.front()).string(), '"');
}

/// After the directives at the top, or else after any opening comment that stands apart from the code.
uint32_t importLine(const View& view) {
    uint32_t line = 0;
    while (trimmed(view.file->lineText(line)).starts_with("//"))
        ++line;
    line = line > 0 && trimmed(view.file->lineText(line)).empty() ? line + 1 : 0;
    for (const syntax::Decl* decl : view.root.unit().declarations()) {
        const SourceRange range = syntax::locate(decl->span);
        if (range.file != view.file)
            continue;
        if (decl->kind != DeclKind::Import && decl->kind != DeclKind::Module && decl->kind != DeclKind::Implementing)
            break;
        line = view.file->position(range.end).line + 1;
    }
    return line;
}

class Fixer {
public:
    Fixer(Session& session, SymbolIndex& symbols, const Diagnostic& cause, std::vector<QuickFix>& fixes)
        : session_(session), symbols_(symbols), cause_(cause), path_(cause.range.file->path()), fixes_(fixes) {}

    void run() {
        for (const Fix& fix : cause_.fixes)
            add(fix.title).edits = fix.edits;
        const bool isName = !cause_.range.text().empty() && std::ranges::all_of(cause_.range.text(), isNameCharacter);
        if (isName && cause_.code == Code::UndefinedName)
            offerImports();
        if (isName && (cause_.code == Code::UndefinedName || cause_.code == Code::UndefinedMacro))
            offerMacro();
        if (cause_.code == Code::ImportFailed && cause_.notes.empty())
            offerSearchPaths();
        if (codeInfo(cause_.code).severity != Severity::Error && cause_.severity != Severity::Error)
            add(concat("Silence '", codeInfo(cause_.code).name, "' on this line")).edits = {
                insertLine(cause_.range.file, cause_.range.start().line,
                           concat(workspace::ignoreComment, ' ', codeInfo(cause_.code).name))};
    }

private:
    QuickFix& add(std::string title) { return fixes_.emplace_back(std::move(title), cause_); }

    void offerImports() {
        const Name name(cause_.range.text());
        Set<std::string> modules;
        constexpr size_t maxOffers = 10;
        for (const std::string& path : symbols_.filesDeclaring(session_, name.text(), path_)) {
            if (modules.size() >= maxOffers)
                break;
            const View other = session_.view(path);
            const syntax::List<syntax::Decl> top = other.module().units.front()->declarations();
            const bool exportsAll = std::ranges::count(top, DeclKind::Module, &syntax::Decl::kind) == 0;
            for (const sema::Decl* decl : other.module().root->members)
                if (decl->name == name && (exportsAll || decl->has(sema::Modifier::Public)))
                    modules.insert(other.module().units.front()->file()->path());
            session_.release(path);
        }
        const View view = session_.view(path_);
        for (const std::string& module : modules) {
            if (!module.ends_with(".slang") || module == view.module().units.front()->file()->path())
                continue;
            const std::string directive =
                concat("import ", importSpelling(module, path_, view.root.options().searchPaths), ';');
            add(concat("Add '", directive, "'")).edits = {insertLine(view.file, importLine(view), directive)};
        }
    }

    void offerSearchPaths() {
        std::vector<std::string> spellings;
        const View view = session_.view(path_);
        for (const syntax::Decl* decl : view.root.unit().declarations())
            if (syntax::locate(decl->nameSpan) == cause_.range &&
                !std::ranges::count(view.root.links(), decl, &workspace::Link::directive))
                spellings = workspace::spellingsOf(*decl);
        for (const std::string& spelling : spellings)
            for (const workspace::File* file : session_.sources())
                if (const std::string& path = file->path; path.ends_with('/' + spelling)) {
                    const std::string folder = path.substr(0, path.size() - spelling.size() - 1);
                    const std::string shown = fs::path(folder).lexically_relative(workspace::folderOf(path_));
                    add(concat("Search '", shown, "', in ", workspace::projectFileName)).searchPath = folder;
                }
    }

    /// The text of what follows `marker` in a Python program: a string, a number or a name.
    static std::optional<std::string_view> valueAfter(std::string_view python, std::string_view marker) {
        for (size_t at = python.find(marker); at != none; at = python.find(marker, at + 1)) {
            std::string_view rest = python.substr(at + marker.size());
            rest = trimmed(rest.substr(rest.starts_with(']')));
            if ((at > 0 && isNameCharacter(python[at - 1])) || !(rest.starts_with(':') || rest.starts_with('=')))
                continue;
            rest = trimmed(rest.substr(1));
            const bool isString = rest.starts_with('"') || rest.starts_with('\'');
            return isString ? rest.substr(0, rest.find(rest[0], 1) + 1)
                            : trimmed(rest.substr(0, rest.find_first_of(",}#\r\n")));
        }
        return std::nullopt;
    }

    static std::optional<std::string> literalValue(std::string_view text) {
        if (text.starts_with('"') || text.starts_with('\''))
            return std::string(text.substr(1, text.size() - 2));
        const bool isNumber = !text.empty() && text.find_first_not_of("-.e0123456789") == none && text[0] != 'e';
        return isNumber ? std::optional(std::string(text)) : std::nullopt;
    }

    bool offerMacroFrom(const SourceFile& python) {
        const std::string name(cause_.range.text());
        std::optional<std::string_view> given = valueAfter(python.text(), concat('"', name, '"'));
        given = given ? given : valueAfter(python.text(), concat('\'', name, '\''));
        if (!given || python.text().find("loadModule") == none)
            return false;
        std::optional<std::string> value = literalValue(*given);
        if (!value && !given->empty())
            value = literalValue(valueAfter(python.text(), *given).value_or(""));
        const std::string source = fs::path(python.path()).filename();
        add(concat("Define ", name, " as ", value.value_or("1"), " in ", workspace::projectFileName,
                   value ? concat(", as ", source, " does")
                         : concat(", to stand for the value that ", source, " computes")))
            .macro = {name, value.value_or("1")};
        return true;
    }

    void offerMacro() {
        constexpr size_t maxFolders = 3;
        std::vector<std::string> folders = workspace::foldersAbove(path_);
        folders.resize(std::min(folders.size(), maxFolders));
        for (const std::string& folder : folders)
            for (const FolderEntry& entry : entriesOf(folder)) {
                std::string unreadable;
                const SourcePointer python = entry.name.ends_with(".py")
                                                 ? workspace::readSource(concat(folder, '/', entry.name), unreadable)
                                                 : nullptr;
                if (python && offerMacroFrom(*python))
                    return;
            }
    }

    Session& session_;
    SymbolIndex& symbols_;
    const Diagnostic& cause_;
    std::string path_;
    std::vector<QuickFix>& fixes_;
};

} // namespace

std::vector<QuickFix> quickFixes(Session& session, SymbolIndex& symbols, const SourceRange& range,
                                 const Diagnostics& diagnostics) {
    std::vector<QuickFix> fixes;
    for (const Diagnostic& diagnostic : diagnostics)
        if (diagnostic.range.begin <= range.end && range.begin <= diagnostic.range.end)
            Fixer(session, symbols, diagnostic, fixes).run();
    return fixes;
}

} // namespace slanglens::ide
