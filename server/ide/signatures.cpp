#include "ide/signatures.h"

#include "base/text.h"
#include "ide/completion.h"
#include "ide/occurrences.h"
#include "ide/source_text.h"
#include "syntax/lexer.h"

#include <algorithm>
#include <utility>

namespace slanglens::ide {
namespace {

using syntax::Token;
using syntax::TokenKind;

/// A bracket that is not yet closed.
struct Opening {
    TokenKind kind = TokenKind::End;
    /// The name before it, past any generic arguments.
    Token callee;
    size_t commas = 0;
    /// The name before the last `<` directly inside it, and the commas until then.
    Token generic;
    size_t commasBeforeGeneric = 0;
};

std::vector<Opening> openingsBefore(syntax::Lexer& lexer, uint32_t offset) {
    std::vector<Opening> open(1);
    Token name;
    for (syntax::Lexer ahead = lexer; true; lexer = ahead) {
        const Token token = ahead.next();
        if (token.is(TokenKind::End) || token.begin >= offset)
            return open;
        Opening& inner = open.back();
        const Token previous = std::exchange(name, token.is(TokenKind::Identifier) ? token : Token());
        if (token.isAny(TokenKind::OpenParen, TokenKind::OpenBracket, TokenKind::OpenBrace)) {
            open.push_back({token.kind, previous});
        } else if (token.isAny(TokenKind::CloseParen, TokenKind::CloseBracket, TokenKind::CloseBrace) &&
                   open.size() > 1) {
            open.pop_back();
        } else if (token.is(TokenKind::Comma)) {
            ++inner.commas;
        } else if (token.is(TokenKind::Less) && !token.followsSpace && !inner.generic.text) {
            inner.generic = previous;
            inner.commasBeforeGeneric = inner.commas;
        } else if (token.isAny(TokenKind::Greater, TokenKind::ShiftRight) && !token.followsSpace &&
                   inner.generic.text) {
            inner.commas = inner.commasBeforeGeneric;
            name = std::exchange(inner.generic, {});
        } else if (token.is(TokenKind::Semicolon)) {
            inner = {inner.kind};
        }
    }
}

/// Just past the bracket that closes `depth` open ones, if it comes before the statement ends.
std::optional<uint32_t> closingOf(syntax::Lexer lexer, int depth) {
    for (Token token = lexer.next(); !token.isAny(TokenKind::End, TokenKind::Semicolon); token = lexer.next()) {
        depth += token.isAny(TokenKind::OpenParen, TokenKind::OpenBracket, TokenKind::OpenBrace) -
                 token.isAny(TokenKind::CloseParen, TokenKind::CloseBracket, TokenKind::CloseBrace);
        if (depth == 0)
            return token.is(TokenKind::CloseParen) ? std::optional(token.end) : std::nullopt;
    }
    return std::nullopt;
}

Signature makeSignature(std::string label, std::string documentation) {
    Signature signature{std::move(label), {}, std::move(documentation)};
    const std::string& text = signature.label;
    int depth = 0;
    size_t start = 0;
    for (size_t at = 0; at < text.size(); ++at) {
        if (start != 0 && depth == 1 && (text[at] == ',' || text[at] == ')') && at > start) {
            signature.parameters.emplace_back(start, at);
            start = at + 2;
        }
        if (depth == 0 && text[at] == '(')
            start = at + 1;
        depth += (std::string_view("(<[{").find(text[at]) != std::string::npos) -
                 (std::string_view(")>]}").find(text[at]) != std::string::npos);
    }
    return signature;
}

void addSignatures(sema::Program& program, sema::DeclRef target, std::vector<Signature>& signatures) {
    sema::Decl* decl = target.decl;
    if (decl->isCallable()) {
        std::string label = sema::show(program, target);
        if (!std::ranges::count(signatures, label, &Signature::label))
            signatures.push_back(makeSignature(std::move(label), documentationOf(decl->syntax)));
    } else if (decl->kind == sema::DeclKind::Struct) {
        for (sema::Decl* member : std::vector(decl->members))
            if (member->kind == sema::DeclKind::Constructor && member->syntax)
                addSignatures(program, {member}, signatures);
        const auto showField = [&](sema::Decl* field) { return sema::show(program, {field}); };
        if (signatures.empty())
            signatures.push_back(
                makeSignature(concat(decl->name, '(', join(sema::fieldsOf(program, decl), ", ", showField), ')'),
                              documentationOf(decl->syntax)));
    }
}

std::vector<Signature> overloadsAt(Session& session, const SourceRange& call, std::string_view closers, Name name) {
    std::vector<Signature> signatures;
    askChecker(session, call, closers, [&](const View& view, const std::vector<sema::Completion>& completions) {
        for (const sema::Completion& completion : completions) {
            if (completion.name == name && completion.target)
                addSignatures(view.program(), completion.target, signatures);
            else if (completion.name == name)
                for (sema::Decl* decl : sema::libraryDecls(view.program(), name))
                    addSignatures(view.program(), {decl}, signatures);
        }
    });
    return signatures;
}

} // namespace

SignatureHelp signatureHelp(Session& session, const std::string& path, uint32_t offset) {
    const View view = session.view(path);
    syntax::Lexer lexer(view.file->text(), view.lexingStart(offset));
    const std::vector<Opening> open = openingsBefore(lexer, offset);
    const auto call = std::find_if(open.rbegin(), open.rend(), [](const Opening& opening) {
        return opening.kind == TokenKind::OpenParen && opening.callee.text;
    });
    if (call == open.rend())
        return {};

    // The whole call gives way to one name, which parses even if the call did not.
    const std::optional<uint32_t> end = closingOf(lexer, static_cast<int>(call - open.rbegin()) + 1);
    std::string closers;
    for (auto outer = call + 1; !end && outer->kind != TokenKind::OpenBrace && outer->kind != TokenKind::End; ++outer)
        closers += outer->kind == TokenKind::OpenParen ? ')' : ']';
    const std::optional<Occurrence> chosen = occurrenceAt(view, call->callee.begin);
    const SourceRange chosenPlace =
        chosen && chosen->named() ? syntax::locate(chosen->reference.target.decl->span) : SourceRange();
    const std::string chosenLabel = chosenPlace.file ? sema::show(view.program(), chosen->reference.target) : "";

    SignatureHelp help{
        overloadsAt(session, {view.file, call->callee.begin, end.value_or(offset)}, closers, call->callee.text)};
    help.activeParameter = call->commas;
    const auto fitness = [&](const Signature& signature) {
        return std::pair(signature.parameters.size() > call->commas, signature.label == chosenLabel);
    };
    help.activeSignature = std::ranges::max_element(help.signatures, {}, fitness) - help.signatures.begin();
    return help;
}

} // namespace slanglens::ide
