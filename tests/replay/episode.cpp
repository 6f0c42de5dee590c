#include "episode.h"

#include "base/text.h"
#include "ide/completion.h"
#include "ide/diagnostics.h"
#include "ide/occurrences.h"
#include "syntax/lexer.h"

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <random>
#include <utility>

namespace slanglens::replay {
namespace {

using syntax::Token;

std::vector<Token> tokensOf(std::string_view text) {
    std::vector<Token> tokens = syntax::lexWithComments(text);
    std::erase_if(tokens, [](const Token& token) { return token.is(syntax::TokenKind::Comment); });
    return tokens;
}

Diagnostics errorsOf(const ide::View& view) {
    Diagnostics errors = view.root.diagnostics();
    std::erase_if(errors, [](const Diagnostic& found) { return found.severity != Severity::Error; });
    return errors;
}

/// The line of `text` on which it first differs from `other`.
std::string firstDifference(std::string_view text, std::string_view other) {
    const size_t at = std::ranges::mismatch(text, other).in1 - text.begin();
    const size_t start = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
    return std::string(text.substr(start, text.find('\n', at) - start));
}

/// A use of a local or a parameter.
struct Probe {
    SourceRange name;
    SourceRange function;
    std::string hover;
};

class Episode {
public:
    Episode(const Plan& plan, Editor& editor, Tally& tally)
        : plan_(plan), editor_(editor), session_(editor.session), tally_(tally),
          random_(plan.seed << 32 ^ tally.episodes), subject_(plan.subjects[tally.episodes % plan.subjects.size()]) {}

    void play() {
        session_.workspace.setOptions(subject_.options);
        main_ = path_ = session_.workspace.files().get(subject_.path).path;
        note("opening");
        session_.edit(main_, session_.text(main_)->text());
        const size_t kind = below(10);
        if (kind == 0 || kind == 5)
            turnToUsedFile();
        original_ = session_.text(path_);
        tokens_ = tokensOf(original_->text());
        ide::diagnostics(session_, path_);
        chooseLength();
        if (tokens_.empty())
            compare(0);
        else if (kind < 4)
            type(kind != 3);
        else if (kind < 6)
            wearDown();
        else
            deleteOneAtATime();
        note("closing");
        session_.close(path_);
        session_.close(main_);
        editor_.highlights.clear();
        if (!plan_.keepFolder.empty() && !hasDiffered_)
            std::remove(keptPath().c_str());
    }

private:
    size_t below(size_t limit) { return random_() % limit; }

    void note(std::string_view what) {
        std::snprintf(tally_.doing, sizeof tally_.doing, "%s",
                      concat("episode ", tally_.episodes, ", ", place_.empty() ? path_ : place_, ": ", what).c_str());
    }

    /// Each state costs a cold check of all the text, so a long program gets fewer.
    void chooseLength() {
        size_t bytes = 1;
        for (const SourcePointer& source : session_.view(main_).root.sources())
            bytes += source->text().size();
        length_ = std::clamp<size_t>(150'000 / bytes, 6, 40);
    }

    /// The edits go to a file that the subject imports or includes, while the subject stays open.
    void turnToUsedFile() {
        const std::vector<SourcePointer> sources = session_.view(main_).root.sources();
        const SourcePointer& chosen = sources[below(sources.size())];
        if (chosen->path().ends_with(workspace::projectFileName))
            return;
        path_ = chosen->path();
        session_.edit(path_, chosen->text());
    }

    /// Takes out a run of tokens, or all from there on, and types the run again.
    void type(bool keepsRest) {
        const std::string& text = original_->text();
        const size_t first = std::max(below(tokens_.size() + length_), length_) - length_;
        const size_t last = std::min(first + length_, tokens_.size()) - 1;
        const std::string rest = keepsRest ? text.substr(tokens_[last].end) : "";
        for (const Token& token : std::span(tokens_).subspan(first, last + 1 - first)) {
            // Some keystrokes are followed by a hover alone, which leaves the work of an edit half done.
            if (below(3) == 0) {
                edit(text.substr(0, token.begin + 1) + rest, token.begin);
                ide::hover(session_.view(path_), token.begin);
            }
            edit(text.substr(0, token.end) + rest, token.end);
            compare(token.end);
        }
    }

    /// Deletions that pile up, and now and then are all undone at once.
    void wearDown() {
        for (size_t state = 0; state < length_; ++state) {
            std::string text = session_.text(path_)->text();
            const std::vector<Token> tokens = tokensOf(text);
            const Token token = tokens.empty() || below(6) == 0 ? Token() : tokens[below(tokens.size())];
            edit(token.end ? text.erase(token.begin, token.end - token.begin) : original_->text(), token.begin);
            compare(token.begin);
        }
    }

    void deleteOneAtATime() {
        const bool isClean = errorsOf(session_.view(path_)).empty();
        const std::vector<Probe> probes = isClean ? chooseProbes() : std::vector<Probe>();
        for (size_t state = 0; state < length_; ++state) {
            const Token& token = tokens_[below(tokens_.size())];
            edit(original_->text(), token.begin);
            const bool isInBody = session_.view(path_).bodyAt(token.begin) != nullptr;
            edit(std::string(original_->text()).erase(token.begin, token.end - token.begin), token.begin);
            compare(token.begin);
            if (isClean)
                countErrors(token);
            const auto isElsewhere = [&](const Probe& probe) {
                return token.end <= probe.function.begin || probe.function.end <= token.begin;
            };
            if (const auto probe = std::ranges::find_if(probes, isElsewhere); probe != probes.end())
                askProbe(*probe, token, isInBody);
        }
    }

    std::vector<Probe> chooseProbes() {
        const ide::View view = session_.view(path_);
        std::vector<ide::Occurrence> uses = ide::occurrencesIn(view, 0, tokens_.back().end);
        std::erase_if(uses, [](const ide::Occurrence& use) {
            const sema::Decl* decl = use.reference.target.decl;
            return !use.user || !decl || decl->parent != use.user || use.reference.isDeclaration || use.isFromMacro;
        });
        std::vector<Probe> probes;
        while (!uses.empty() && probes.size() < 4) {
            const ide::Occurrence& use = uses[below(uses.size())];
            probes.push_back({use.range, syntax::locate(use.user->syntax->span),
                              ide::hover(view, use.range.begin).value().description.code});
        }
        return probes;
    }

    /// A deletion outside bodies may rightly change a type, so only the name has to stay then.
    void askProbe(const Probe& probe, const Token& deleted, bool isInBody) {
        note("asking another function");
        const uint32_t end = probe.name.end - (deleted.begin < probe.name.begin ? deleted.end - deleted.begin : 0);
        const std::optional<ide::Hover> hover = ide::hover(session_.view(path_), end - 1);
        const std::vector<ide::Candidate> offered =
            ide::complete(session_, path_, end, ide::Trigger::Request).candidates;
        const bool survives = hover && (!isInBody || hover->description.code == probe.hover) &&
                              std::ranges::count(offered, probe.name.text(), &ide::Candidate::name) > 0;
        ++tally_.probes;
        tally_.survivors += survives;
        if (!survives && plan_.isVerbose)
            std::printf("%s: deleting '%s' harms line %u\n", place_.c_str(), spell(deleted).c_str(),
                        probe.name.start().line + 1);
    }

    void countErrors(const Token& deleted) {
        const Diagnostics errors = errorsOf(session_.view(path_));
        const auto count = [&](Deletions& deletions) {
            ++deletions.count;
            deletions.withNoError += errors.empty();
            deletions.withOneError += errors.size() == 1;
        };
        count(tally_.deletions);
        if (deleted.is(syntax::TokenKind::CloseBrace))
            count(tally_.closingBraces);
        if (errors.size() > 1 && plan_.isVerbose)
            std::printf("%s: deleting '%s' gives %zu errors: %s | %s\n", place_.c_str(), spell(deleted).c_str(),
                        errors.size(), errors[0].message.c_str(), errors[1].message.c_str());
    }

    std::string spell(const Token& token) const {
        return original_->text().substr(token.begin, token.end - token.begin);
    }

    void edit(std::string text, uint32_t cursor) {
        session_.edit(path_, std::move(text));
        const LineColumn position = session_.text(path_)->position(cursor);
        place_ = concat(path_, ':', position.line + 1, ':', position.column + 1);
        note("editing");
        // It is written beforehand, since a crash gives no chance afterwards.
        if (!plan_.keepFolder.empty() && !hasDiffered_)
            std::ofstream(keptPath()) << session_.text(path_)->text();
    }

    std::string keptPath() const { return concat(plan_.keepFolder, "/episode-", tally_.episodes, ".slang"); }

    /// The cold session is asked in one order and the warm one in any, so no answer may depend on an earlier question.
    void compare(uint32_t cursor) {
        const bool isWide = below(plan_.wideEvery) == 0;
        ++tally_.states;
        std::vector<const Feature*> asked;
        for (const Feature& feature : features())
            if (isWide || !feature.isWide)
                asked.push_back(&feature);

        Editor cold;
        cold.session.workspace.setOptions(subject_.options);
        for (const std::string& path : {main_, path_})
            cold.session.edit(path, session_.text(path)->text());
        std::vector<std::string> expected;
        for (const Feature* feature : asked) {
            note(concat(feature->name, ", cold"));
            expected.push_back(feature->ask({cold, path_, cursor}));
        }

        // Diagnostics decide through which file a header is seen.
        if (cold.session.rootPathOf(path_) != session_.rootPathOf(path_))
            ide::diagnostics(session_, path_);
        for (size_t turn = 0, start = below(asked.size()); turn < asked.size(); ++turn) {
            const size_t index = (start + turn) % asked.size();
            expect(*asked[index], {editor_, path_, cursor}, expected[index]);
        }
        if (path_ != main_)
            for (const Feature& feature : features())
                if (feature.name == "diagnostics" || feature.name == "semantic tokens")
                    expect(feature, {editor_, main_}, feature.ask({cold, main_}));
    }

    void expect(const Feature& feature, const Cursor& cursor, const std::string& cold) {
        note(concat(feature.name, cursor.path == path_ ? "" : " of " + cursor.path));
        const std::string warm = feature.ask(cursor);
        if (warm == cold)
            return;
        ++tally_.differences;
        if (std::exchange(hasDiffered_, true))
            return;
        std::printf("DIFFERENCE in %s\n  warm: %.300s\n  cold: %.300s\n", tally_.doing,
                    firstDifference(warm, cold).c_str(), firstDifference(cold, warm).c_str());
    }

    const Plan& plan_;
    Editor& editor_;
    ide::Session& session_;
    Tally& tally_;
    std::mt19937_64 random_;
    const Subject& subject_;
    std::string main_;
    /// The file that is edited.
    std::string path_;
    SourcePointer original_;
    std::vector<Token> tokens_;
    /// In states.
    size_t length_ = 0;
    /// Of the latest edit.
    std::string place_;
    bool hasDiffered_ = false;
};

} // namespace

void playEpisode(const Plan& plan, Editor& editor, Tally& tally) { Episode(plan, editor, tally).play(); }

} // namespace slanglens::replay
