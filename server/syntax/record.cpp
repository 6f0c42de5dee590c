#include "syntax/record.h"

#include <algorithm>

namespace slanglens::syntax {
namespace {

size_t pragmasBefore(const Record& record, Place place) {
    const auto inclusion = std::ranges::find(record.inclusions, place.file, &Inclusion::target);
    const bool isIncluded = place.file != 0 && inclusion != record.inclusions.end();
    size_t count = isIncluded ? inclusion->pragmasBefore : 0;
    for (size_t i = count; i < record.warningPragmas.size(); ++i) {
        const WarningPragma& pragma = record.warningPragmas[i];
        if (isIncluded ? pragma.place.file == place.file && pragma.place.begin < place.begin
                       : pragma.moment < place.begin)
            count = i + 1;
    }
    return count;
}

} // namespace

void MacroTable::define(Macro macro) {
    undefine(macro.name, macro.from);
    Macro*& latest = latest_[macro.name.id()];
    macro.previous = latest;
    latest = &macros_.emplace_back(std::move(macro));
}

bool MacroTable::undefine(Name name, Moment moment) {
    const auto found = latest_.find(name.id());
    if (found == latest_.end() || found->second->until != never)
        return false;
    found->second->until = moment;
    return true;
}

bool Record::has(Code code) const { return std::ranges::find(problems, code, &Problem::code) != problems.end(); }

void Record::shift(Splice splice) {
    const auto move = [&](uint32_t& position) {
        if (position > splice.oldEnd && position != never)
            position += splice.distance();
    };
    const auto movePlace = [&](Place& place) {
        if (place.file != 0)
            return;
        move(place.begin);
        move(place.end);
    };
    for (Macro& macro : macros.all()) {
        movePlace(macro.place);
        move(macro.from);
        move(macro.until);
    }
    for (Problem& problem : problems)
        movePlace(problem.place);
    for (Inclusion& inclusion : inclusions) {
        movePlace(inclusion.place);
        move(inclusion.moment);
    }
    for (WarningPragma& pragma : warningPragmas) {
        movePlace(pragma.place);
        move(pragma.moment);
    }
    std::ranges::for_each(spellings, movePlace);
    std::ranges::for_each(inactive, movePlace);
}

WarningLevel Record::warningLevel(uint32_t number, Place place) const {
    std::vector<WarningAction> states{WarningAction::Default};
    const auto lineOf = [&](Place where) { return rangeOf(where).start().line; };
    for (const WarningPragma& pragma : std::span(warningPragmas).first(pragmasBefore(*this, place))) {
        if (pragma.action == WarningAction::Push)
            states.push_back(states.back());
        else if (pragma.action == WarningAction::Pop)
            states.resize(std::max<size_t>(states.size() - 1, 1));
        else if (pragma.number == number && pragma.action != WarningAction::Suppress)
            states.back() = pragma.action;
        else if (pragma.number == number && pragma.place.file == place.file &&
                 lineOf(pragma.place) + 1 == lineOf(place))
            return WarningLevel::Disabled;
    }
    return states.back() == WarningAction::Disable ? WarningLevel::Disabled
           : states.back() == WarningAction::Error ? WarningLevel::Error
                                                   : WarningLevel::Default;
}

} // namespace slanglens::syntax
