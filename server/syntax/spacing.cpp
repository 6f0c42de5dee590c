#include "syntax/spacing.h"

#include "syntax/slots.h"

namespace slanglens::syntax {
namespace {

using enum TokenKind;

enum class Role : uint8_t { Other, Binary, Prefix, Postfix, Unsure };

bool isControlWord(std::string_view word) {
    return word == "if" || word == "for" || word == "while" || word == "switch" || word == "catch" ||
           word == "return" || word == "case" || word == "else" || word == "throw";
}

/// Tells what each operator of a run of tokens without braces or semicolons does.
class RoleReader {
public:
    explicit RoleReader(const std::vector<Slot>& slots) : slots_(slots) {}

    Role next(size_t index) {
        const Slot& slot = slots_[index];
        const Role role = roleOf(slot, index);
        if (slot.isAny(OpenParen, OpenBracket))
            isInHeading_.push_back(index > 0 && isControlWord(slots_[index - 1].standIn));
        const bool endsHeading = slot.isAny(CloseParen, CloseBracket) && !isInHeading_.empty() && isInHeading_.back();
        if (slot.isAny(CloseParen, CloseBracket) && !isInHeading_.empty())
            isInHeading_.pop_back();
        isInValue_ = isInValue_ || slot.kind >= Assign || (isControlWord(slot.standIn) && slot.standIn != "for");
        openQuestions_ += slot.is(Question) - (slot.is(Colon) && openQuestions_ > 0);
        followsOperand_ = role == Role::Postfix || (slot.isAny(CloseParen, CloseBracket) && !endsHeading) ||
                          (slot.kind < Comment && !isControlWord(slot.standIn));
        followsUnsure_ = role == Role::Unsure && !slot.is(Less);
        return role;
    }

private:
    Role roleOf(const Slot& slot, size_t index) const {
        if (slot.is(Colon))
            return openQuestions_ > 0 ? Role::Binary : Role::Unsure;
        if (slot.isAny(Question, FatArrow))
            return Role::Binary;
        if (slot.kind < Plus)
            return Role::Other;
        if (slot.isAny(Less, Greater, GreaterEqual, ShiftRight))
            return slot.standIn == "<=" || slot.standIn == "<<" ? Role::Binary : Role::Unsure;
        if (slot.isAny(Not, Tilde) || slot.standIn == "!")
            return Role::Prefix;
        if (!slot.isAny(Plus, Minus, Star, Ampersand, Increment, Decrement))
            return Role::Binary;
        if (slot.doubt != Doubt::None || followsUnsure_)
            return Role::Unsure;
        if (!followsOperand_)
            return Role::Prefix;
        if (slot.isAny(Increment, Decrement))
            return Role::Postfix;
        const bool precedesOperand =
            index + 1 < slots_.size() && slots_[index + 1].isAny(Identifier, Number, OpenParen, Minus);
        const bool mayBeType = slots_[index - 1].isAny(Identifier, CloseBracket) && !(isInValue_ && precedesOperand);
        return slot.is(Star) && mayBeType ? Role::Unsure : Role::Binary;
    }

    const std::vector<Slot>& slots_;
    std::vector<bool> isInHeading_;
    int openQuestions_ = 0;
    bool isInValue_ = false;
    bool followsOperand_ = false;
    bool followsUnsure_ = false;
};

std::vector<Role> readRoles(Tokens code) {
    std::vector<Role> roles(code.size(), Role::Unsure);
    for (uint32_t begin = 0, end = 0; begin < code.size(); begin = ++end) {
        while (end < code.size() && !code[end].isAny(Semicolon, OpenBrace, CloseBrace))
            ++end;
        const std::vector<Slot> slots = makeSlots(code, begin, end);
        RoleReader reader(slots);
        for (size_t i = 0; i < slots.size(); ++i)
            roles[slots[i].token] = reader.next(i);
        if (end < code.size())
            roles[end] = Role::Other;
    }
    return roles;
}

Gap gapBetween(const Token& left, Role leftRole, const Token& right, Role rightRole) {
    if (right.isAny(Comma, Semicolon))
        return left.is(Semicolon) ? Gap::Either : Gap::None;
    if (left.isAny(OpenParen, OpenBracket) || right.isAny(CloseParen, CloseBracket))
        return Gap::None;
    if (left.is(OpenBrace) || right.is(CloseBrace))
        return Gap::Either;
    if (left.is(Comma))
        return Gap::Wide;
    if (left.is(Semicolon) || leftRole == Role::Binary || rightRole == Role::Binary)
        return Gap::Space;
    if (right.is(OpenBrace) || (left.is(CloseBrace) && right.is(Identifier)))
        return Gap::Space;
    if (leftRole == Role::Prefix || rightRole == Role::Postfix || left.is(Dot))
        return Gap::None;
    if (left.is(Identifier) && isControlWord(left.text.text()))
        return Gap::Space;
    if (left.is(CloseParen) && isControlWord(right.text.text()))
        return Gap::Space;
    return Gap::Either;
}

} // namespace

std::vector<Gap> chooseGaps(Tokens code) {
    const std::vector<Role> roles = readRoles(code);
    std::vector<Gap> gaps(code.size(), Gap::Either);
    for (size_t i = 1; i < code.size(); ++i)
        gaps[i] = gapBetween(code[i - 1], roles[i - 1], code[i], roles[i]);
    return gaps;
}

} // namespace slanglens::syntax
