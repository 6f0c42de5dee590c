#include "lsp/transport.h"

#include "base/text.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <optional>

namespace slanglens::lsp {
namespace {

constexpr size_t none = std::string_view::npos;
constexpr size_t maxMessageBytes = size_t{1} << 30;
constexpr size_t maxHeaderBytes = 4096;

void sendText(std::initializer_list<std::string_view> pieces) {
    size_t length = 0;
    for (const std::string_view piece : pieces)
        length += piece.size();
    std::string frame = concat("Content-Length: ", length, "\r\n\r\n");
    frame.reserve(frame.size() + length);
    for (const std::string_view piece : pieces)
        frame += piece;
    std::fwrite(frame.data(), 1, frame.size(), stdout);
    std::fflush(stdout);
}

void send(Json message) {
    message["jsonrpc"] = "2.0";
    sendText({textOf(message)});
}

Message complaint(ErrorCode code, const char* text, Json id = nullptr) {
    return {.task = [=] { sendError(id, code, text); }};
}

/// The top bits of the UTF-16 unit that is escaped at the start of the text; 0 if none is.
unsigned surrogateBits(std::string_view text) {
    unsigned unit = 0;
    if (text.size() >= 6 && text.starts_with("\\u"))
        std::from_chars(text.data() + 2, text.data() + 6, unit, 16);
    return unit & 0xFC00;
}

/// Editors send what their buffers hold: half a surrogate pair, or a byte that is no UTF-8. To refuse that message
/// would lose an edit, so each becomes a character of the same width.
std::string withValidCharacters(std::string_view message) {
    constexpr std::string_view replacementCharacter = "\xEF\xBF\xBD";
    const Json valid = Json::parse(textOf(replaced(message, replacementCharacter, "\\ufffd")));
    std::string text = replaced(valid.get_ref<const std::string&>(), replacementCharacter, "?");
    for (size_t at = 0; (at = text.find('\\', at)) != none; at += 2) {
        const std::string_view rest = std::string_view(text).substr(at);
        if (surrogateBits(rest) == 0xD800 && surrogateBits(rest.substr(6)) == 0xDC00)
            at += 6;
        else if (surrogateBits(rest) == 0xD800 || surrogateBits(rest) == 0xDC00)
            text.replace(at + 2, 4, "fffd");
    }
    return text;
}

bool nestsWithin(const Json& json, int depth) {
    return !json.is_structured() ||
           (depth > 0 && std::ranges::all_of(json, [&](const Json& inner) { return nestsWithin(inner, depth - 1); }));
}

Message parseMessage(std::string_view text) {
    Json json = Json::parse(text, nullptr, false);
    if (json.is_discarded())
        json = Json::parse(withValidCharacters(text), nullptr, false);
    if (json.is_discarded())
        return complaint(ErrorCode::ParseError, "the message is not JSON");
    if (!json.is_object() || (json.contains("method") ? !json["method"].is_string() : !json.contains("id")) ||
        json["id"].is_structured() || json["id"].is_boolean())
        return complaint(ErrorCode::InvalidRequest, "the message is not a request, a notification or a response");
    // Copying a value recurses, so no deeper one may get in.
    constexpr int maxDepth = 100;
    if (!nestsWithin(json, maxDepth))
        return complaint(ErrorCode::InvalidRequest, "the message nests too deeply", json["id"]);
    std::string method = json.value("method", "");
    Json body = std::move(json[method.empty() ? "result" : "params"]);
    return {std::move(method), std::move(json["id"]), std::move(body)};
}

/// The value after the last `key`, in lower case. What a broken message left over may come before the headers.
std::string headerValue(std::string_view headers, std::string_view key) {
    std::string text(headers.substr(headers.size() - std::min(headers.size(), maxHeaderBytes)));
    std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
    const size_t at = text.rfind(key);
    text.erase(0, at == none ? none : text.find_first_not_of(" \t\"", at + key.size()));
    return text.substr(0, text.find_first_of(" \t\";\r"));
}

std::optional<size_t> contentLength(std::string_view headers) {
    const std::string digits = headerValue(headers, "content-length:");
    size_t length = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), length);
    const bool isValid = error == std::errc() && *end == '\0' && length <= maxMessageBytes;
    return isValid ? std::optional(length) : std::nullopt;
}

} // namespace

std::vector<Message> takeMessages(std::string& input) {
    std::vector<Message> messages;
    std::string_view rest = input;
    for (size_t blank = 0; true;) {
        if ((blank = rest.find("\r\n\r\n")) == none) {
            rest.remove_prefix(rest.size() - std::min(rest.size(), maxHeaderBytes));
            break;
        }
        const std::string_view headers = rest.substr(0, blank);
        const std::optional<size_t> length = contentLength(headers);
        const std::string_view body = rest.substr(blank + 4, length.value_or(0));
        if (body.size() < length)
            break;
        const std::string charset = headerValue(headers, "charset=");
        if (!length)
            messages.push_back(complaint(ErrorCode::ParseError, "the message has no valid Content-Length"));
        else if (!charset.empty() && charset != "utf-8" && charset != "utf8")
            messages.push_back(complaint(ErrorCode::ParseError, "the message's charset is not utf-8"));
        else
            messages.push_back(parseMessage(body));
        rest.remove_prefix(blank + 4 + body.size());
    }
    input.erase(0, input.size() - rest.size());
    return messages;
}

std::string textOf(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

const Json& lookup(const Json& json, std::initializer_list<const char*> keys) {
    static const Json missing;
    const Json* at = &json;
    for (const char* key : keys)
        at = at->contains(key) ? &at->at(key) : &missing;
    return *at;
}

void sendNotification(std::string_view method, Json params) {
    send({{"method", method}, {"params", std::move(params)}});
}

void sendRequest(const Json& id, std::string_view method, Json params) {
    Json request{{"id", id}, {"method", method}};
    if (!params.is_null())
        request["params"] = std::move(params);
    send(std::move(request));
}

void sendResult(const Json& id, const Json& result) { sendResultText(id, textOf(result)); }

void sendResultText(const Json& id, std::string_view result) {
    sendText({R"({"jsonrpc":"2.0","id":)", textOf(id), R"(,"result":)", result, "}"});
}

void sendError(const Json& id, ErrorCode code, std::string_view message) {
    send({{"id", id}, {"error", {{"code", static_cast<int>(code)}, {"message", message}}}});
}

void ArrayText::add(const Json& elements) {
    if (elements.empty())
        return;
    const std::string text = textOf(elements);
    append(text_, text_.size() > 1 ? "," : "", std::string_view(text).substr(1, text.size() - 2));
}

} // namespace slanglens::lsp
