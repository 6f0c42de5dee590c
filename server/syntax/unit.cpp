#include "syntax/unit.h"

#include "base/text.h"
#include "syntax/parse.h"

namespace slanglens::syntax {
namespace {

MacroInfo describeMacro(const Record& record, const Macro& macro) {
    std::string text = concat("#define ", macro.name);
    if (macro.takesArguments) {
        const auto show = [](Name name) { return name == NAME("__VA_ARGS__") ? "" : name.text(); };
        append(text, '(', join(macro.parameters, ", ", show), macro.isVariadic ? "...)" : ")");
    }
    if (!macro.body.empty())
        append(text, ' ', spell(macro.body));
    return {macro.name, macro.isPredefined ? SourceRange{} : record.rangeOf(macro.place), std::move(text)};
}

} // namespace

Unit::Unit(SourcePointer file, ParseOptions options)
    : parse_(std::make_unique<Parse>(std::move(file), std::move(options))) {}

Unit::~Unit() = default;

Change Unit::update(SourcePointer file) { return parse_->update(std::move(file)); }

Change Unit::updateIncludes(SourcePointer file) { return parse_->rebuild(std::move(file)); }

bool Unit::lacksText() const { return parse_->record.lacksText(); }
const SourcePointer& Unit::file() const { return parse_->record.files[0]; }
const std::vector<SourcePointer>& Unit::includedFiles() const { return parse_->includedFiles; }
List<Decl> Unit::declarations() const { return parse_->declarations; }
int Unit::languageVersion() const { return parse_->record.languageVersion; }
const Body* Unit::bodyAt(uint32_t offset) const { return parse_->findBody(offset, offset).second; }

std::vector<const Decl*> Unit::declarationsIn(uint32_t begin, uint32_t end) const {
    std::vector<const Decl*> found;
    for (const Item& item : parse_->items)
        if (item.begin <= end && begin <= item.end)
            found.insert(found.end(), item.fragment->declarations.begin(), item.fragment->declarations.end());
    return found;
}

Diagnostics Unit::diagnostics() const {
    Diagnostics diagnostics;
    collectProblems(parse_->record, diagnostics);
    for (Item& item : parse_->items)
        item.isSound = item.isSound || !collectFindings(*item.fragment, diagnostics);
    sortDiagnostics(diagnostics);
    return diagnostics;
}

std::vector<Include> Unit::includes() const {
    const Record& record = parse_->record;
    std::vector<Include> found;
    for (const Inclusion& inclusion : record.inclusions)
        found.push_back({record.rangeOf(inclusion.place), record.files[inclusion.target]});
    return found;
}

std::vector<SourceRange> Unit::inactiveRanges() const {
    std::vector<SourceRange> ranges;
    for (const Place& place : parse_->record.inactive)
        if (place.begin < place.end)
            ranges.push_back(parse_->record.rangeOf(place));
    return ranges;
}

std::vector<MacroInfo> Unit::macrosAt(uint32_t offset) const {
    std::vector<MacroInfo> found;
    for (const Macro& macro : parse_->record.macros.all())
        if (macro.from <= offset && offset < macro.until)
            found.push_back(describeMacro(parse_->record, macro));
    return found;
}

std::optional<MacroInfo> Unit::findMacro(Name name, uint32_t offset) const {
    const Macro* macro = parse_->record.macros.find(name, offset);
    return macro ? std::optional(describeMacro(parse_->record, *macro)) : std::nullopt;
}

} // namespace slanglens::syntax
