#include "run/launch_syntax.h"

#include "run/failure.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>

namespace slanglens::run {
namespace {

constexpr int maxNesting = 64;
constexpr std::string_view functions[] = {"zeros", "ones",   "empty",   "full", "rand",
                                          "randn", "arange", "randint", "load"};
constexpr std::string_view methods[] = {"reshape", "transpose"};

void requireKnown(const Value& call, std::span<const std::string_view> known, const SourceRange& range) {
    if (std::ranges::find(known, call.text) != known.end())
        return;
    failLaunch(range, "'", call.text, "' is not one of ", join(known, ", ", [](auto name) { return name; }));
}

class Parser {
public:
    explicit Parser(const SourceRange& range)
        : file_(range.file), text_(std::string_view(file_->text()).substr(0, range.end)), at_(range.begin), last_(at_) {
        skipBlanks();
    }

    LaunchSyntax launch() {
        LaunchSyntax launch;
        const uint32_t start = at_;
        launch.function = path("the name of a kernel or function");
        if (launch.function.ends_with(".fwd") || launch.function.ends_with(".bwd")) {
            launch.derivative = launch.function.ends_with(".fwd") ? ir::Mode::Forward : ir::Mode::Backward;
            launch.function.resize(launch.function.size() - 4);
        }
        launch.functionRange = since(start);
        if (accept("<<<"))
            dimensions(launch);
        if (accept("("))
            sequence(")", [&] { argument(launch); });
        launch.range = launch.arguments.range = since(start);
        accept(";");
        requireEnd();
        return launch;
    }

    Value expectation() {
        Value expected = labelled();
        requireEnd();
        return expected;
    }

private:
    char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
    SourceRange since(uint32_t start) const { return {file_, start, last_}; }

    void advance(size_t count) {
        last_ = at_ += static_cast<uint32_t>(count);
        skipBlanks();
    }

    /// Slashes that start a line continue the launch; later ones start a remark.
    void skipBlanks() {
        for (bool isLineStart = false;;) {
            if (std::isspace(static_cast<unsigned char>(peek()))) {
                isLineStart |= peek() == '\n' || peek() == '\r';
                ++at_;
            } else if (peek() == '/' && peek(1) == '/') {
                const size_t end = isLineStart ? text_.find_first_not_of('/', at_) : text_.find_first_of("\r\n", at_);
                at_ = static_cast<uint32_t>(std::min(end, text_.size()));
                isLineStart = false;
            } else {
                return;
            }
        }
    }

    size_t wordLength() const {
        size_t length = 0;
        while (isNameCharacter(peek(length)))
            ++length;
        return length;
    }

    [[noreturn]] void expected(std::string_view what) const {
        if (at_ >= text_.size())
            failLaunch({file_, last_, last_}, "expected ", what, " at the end of the line");
        const SourceRange found{file_, at_, at_ + static_cast<uint32_t>(std::max<size_t>(wordLength(), 1))};
        failLaunch(found, "expected ", what, ", not '", found.text(), "'");
    }

    bool accept(std::string_view token) {
        if (!text_.substr(at_).starts_with(token))
            return false;
        advance(token.size());
        return true;
    }

    void requireEnd() const {
        if (at_ < text_.size())
            expected("the end of the line");
    }

    std::string word(std::string_view what) {
        if (wordLength() == 0 || isDigit(peek()))
            expected(what);
        std::string found(text_.substr(at_, wordLength()));
        advance(found.size());
        return found;
    }

    std::string path(std::string_view what) {
        std::string found = word(what);
        while (accept(".") || accept("::")) {
            const size_t length = wordLength();
            if (length == 0)
                expected("a name");
            append(found, '.', text_.substr(at_, length));
            advance(length);
        }
        return found;
    }

    template <class Item>
    void sequence(std::string_view closer, Item item) {
        while (!accept(closer)) {
            item();
            if (!accept(",") && !text_.substr(at_).starts_with(closer))
                expected(concat("',' or '", closer, "'"));
        }
    }

    ir::Dim3 size(const Value& written) const {
        const std::span parts = written.kind == ValueKind::Tuple ? std::span(written.items) : std::span(&written, 1);
        if (parts.empty() || parts.size() > 3)
            failLaunch(written.range, "a grid or block has one to three numbers");
        ir::Dim3 result = {1, 1, 1};
        for (size_t axis = 0; axis < parts.size(); ++axis) {
            const Value& part = parts[axis];
            if (part.kind != ValueKind::Integer || part.real < 1 || part.real > std::numeric_limits<int32_t>::max())
                failLaunch(part.range, "a grid or block size is a whole number from 1 to 2147483647");
            result[axis] = static_cast<uint32_t>(part.integer);
        }
        return result;
    }

    void dimensions(LaunchSyntax& launch) {
        sequence(">>>", [&] {
            const Value written = value();
            if (launch.block)
                failLaunch(written.range, "'<<<' takes a grid and a block, and no more");
            if (launch.grid)
                launch.blockRange = written.range;
            (launch.grid ? launch.block : launch.grid) = size(written);
        });
    }

    void argument(LaunchSyntax& launch) {
        const uint32_t start = at_;
        const bool isLoad = text_.substr(at_, wordLength()) == "load" && peek(4) == '(';
        if (!isLoad)
            return addField(launch.arguments);
        const bool isSecond = launch.bundle.has_value();
        launch.bundle = value();
        if (isSecond || launch.bundle->kind != ValueKind::Call || launch.bundle->items.size() != 1)
            failLaunch(since(start), "a launch takes one 'load(\"file\")' without a name");
    }

    void addField(Value& parent) {
        Value field = labelled();
        if (parent.find(field.label))
            failLaunch(field.labelRange, "'", field.label, "' is given twice");
        parent.items.push_back(std::move(field));
    }

    Value labelled() {
        const uint32_t start = at_;
        std::string label = path("'name = value'");
        SourceRange labelRange = since(start);
        if (!accept("="))
            failLaunch(labelRange, "expected 'name = value'; values go by name");
        Value result = value();
        result.label = std::move(label);
        result.labelRange = std::move(labelRange);
        return result;
    }

    void items(Value& parent, std::string_view closer) {
        sequence(closer, [&] { parent.items.push_back(value()); });
    }

    void nest(uint32_t start) {
        if (++depth_ > maxNesting)
            failLaunch({file_, start, std::min(start + 1, static_cast<uint32_t>(text_.size()))}, "values nest at most ",
                       maxNesting, " deep");
    }

    Value value() {
        const uint32_t start = at_;
        const int outerDepth = depth_;
        nest(start);
        Value result = primary();
        result.range = since(start);
        while (accept(".")) {
            nest(start);
            const uint32_t nameStart = at_;
            Value method{.kind = ValueKind::Method, .text = word("'reshape' or 'transpose'")};
            requireKnown(method, methods, since(nameStart));
            if (!accept("("))
                expected("'('");
            method.items.push_back(std::move(result));
            items(method, ")");
            method.range = since(start);
            result = std::move(method);
        }
        depth_ = outerDepth;
        return result;
    }

    Value primary() {
        Value result;
        if (accept("[")) {
            result.kind = ValueKind::List;
            items(result, "]");
        } else if (accept("{")) {
            result.kind = ValueKind::Struct;
            sequence("}", [&] { addField(result); });
        } else if (accept("(")) {
            result.kind = ValueKind::Tuple;
            items(result, ")");
        } else if (peek() == '"' || peek() == '\'') {
            return quoted();
        } else if (const auto name = text_.substr(at_, wordLength());
                   name.empty() || isDigit(peek()) || name == "inf" || name == "nan") {
            return number();
        } else {
            return named();
        }
        return result;
    }

    Value quoted() {
        const size_t end = text_.find(peek(), at_ + 1);
        if (end == std::string_view::npos)
            failLaunch({file_, at_, at_ + 1}, "this quote is never closed");
        Value result{.kind = ValueKind::String, .text = std::string(text_.substr(at_ + 1, end - at_ - 1))};
        advance(end + 1 - at_);
        return result;
    }

    Value named() {
        const uint32_t start = at_;
        Value result{.kind = ValueKind::Name, .text = path("a value")};
        const SourceRange nameRange = since(start);
        if (result.text == "true" || result.text == "false") {
            result.kind = ValueKind::Bool;
            result.real = static_cast<double>(result.integer = result.text == "true");
        } else if (accept("(")) {
            result.kind = ValueKind::Call;
            requireKnown(result, functions, nameRange);
            items(result, ")");
        }
        return result;
    }

    Value number() {
        const uint32_t start = at_;
        const bool isNegative = peek() == '-';
        const char* digits = text_.data() + at_ + (isNegative || peek() == '+');
        const char* end = text_.data() + text_.size();
        const bool isHex = end - digits > 2 && digits[0] == '0' && (digits[1] | 0x20) == 'x';
        Value result;
        const auto whole = std::from_chars(digits + (isHex ? 2 : 0), end, result.integer, isHex ? 16 : 10);
        const auto fraction = isHex ? whole : std::from_chars(digits, end, result.real);
        if (fraction.ec == std::errc::invalid_argument || *digits == '-')
            expected("a value");
        if (whole.ec == std::errc() && whole.ptr == fraction.ptr)
            result.real = static_cast<double>(result.integer);
        else
            result.kind = ValueKind::Real;
        if (isNegative) {
            result.real = -result.real;
            result.integer = 0 - result.integer;
        }
        const bool hasSuffix = fraction.ptr < end && std::string_view("fhu").find(*fraction.ptr) != std::string::npos;
        advance(static_cast<size_t>(fraction.ptr - text_.data()) - at_ + hasSuffix);
        result.text = since(start).text();
        if (fraction.ec != std::errc())
            failLaunch(since(start), "'", result.text, "' is out of the range of any number type");
        return result;
    }

    SourcePointer file_;
    std::string_view text_;
    uint32_t at_;
    /// The end of the last token.
    uint32_t last_;
    int depth_ = 0;
};

std::string showItems(std::span<const Value> items) {
    return join(items, ", ",
                [](const Value& item) { return (item.label.empty() ? "" : item.label + " = ") + show(item); });
}

} // namespace

const Value* Value::find(std::string_view wanted) const {
    const auto found = std::ranges::find(items, wanted, &Value::label);
    return found == items.end() ? nullptr : &*found;
}

void Value::set(const std::string& wanted, Value item) {
    const auto found = std::ranges::find(items, wanted, &Value::label);
    item.label = wanted;
    (found == items.end() ? items.emplace_back() : *found) = std::move(item);
}

LaunchSyntax parseLaunch(const SourceRange& text) { return Parser(text).launch(); }

Value parseExpectation(const SourceRange& text) { return Parser(text).expectation(); }

std::optional<Value> parseNumber(const std::string& text) {
    const auto source = std::make_shared<SourceFile>("", "number = " + text);
    try {
        Value value = parseExpectation({source, 0, static_cast<uint32_t>(source->text().size())});
        return value.isNumber() ? std::optional(std::move(value)) : std::nullopt;
    } catch (const Failure&) {
        return std::nullopt;
    }
}

std::string show(const Value& value) {
    const std::span items(value.items);
    switch (value.kind) {
    case ValueKind::String: {
        const char quote = value.text.find('"') == std::string::npos ? '"' : '\'';
        return concat(quote, value.text, quote);
    }
    case ValueKind::List: return concat('[', showItems(items), ']');
    case ValueKind::Struct: return concat('{', showItems(items), '}');
    case ValueKind::Tuple:
    case ValueKind::Call: return concat(value.text, '(', showItems(items), ')');
    case ValueKind::Method: return concat(show(items[0]), '.', value.text, '(', showItems(items.subspan(1)), ')');
    default: return value.text;
    }
}

std::string show(const ir::Dim3& size) {
    if (size[2] != 1)
        return concat('(', size[0], ", ", size[1], ", ", size[2], ')');
    return size[1] != 1 ? concat('(', size[0], ", ", size[1], ')') : concat(size[0]);
}

std::string show(const LaunchSyntax& launch) {
    std::string text = launch.function;
    if (launch.derivative)
        text += *launch.derivative == ir::Mode::Forward ? ".fwd" : ".bwd";
    if (launch.grid)
        append(text, "<<<", show(*launch.grid), launch.block ? ", " + show(*launch.block) : "", ">>>");
    return concat(text, '(', showItems(launch.arguments.items), ')');
}

Value integerValue(int64_t number, const SourceRange& range) {
    return {.range = range,
            .text = concat(number),
            .real = static_cast<double>(number),
            .integer = static_cast<uint64_t>(number)};
}

Value callValue(std::string function, std::span<const uint64_t> arguments, const SourceRange& range) {
    Value call{.kind = ValueKind::Call, .range = range, .text = std::move(function)};
    for (const uint64_t argument : arguments)
        call.items.push_back(integerValue(static_cast<int64_t>(argument), range));
    return call;
}

} // namespace slanglens::run
