#include "lsp/transport.h"

#include "base/text.h"
#include "platform/system.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace slanglens::lsp {
namespace {

constexpr std::string_view cancelMethod = "$/cancelRequest";

void send(Json message) {
    message["jsonrpc"] = "2.0";
    // A file on disk need not be valid UTF-8, and messages quote files.
    const std::string body = message.dump(-1, ' ', false, Json::error_handler_t::replace);
    const std::string frame = concat("Content-Length: ", body.size(), "\r\n\r\n", body);
    std::fwrite(frame.data(), 1, frame.size(), stdout);
    std::fflush(stdout);
}

Message complaint(ErrorCode code, const char* text) {
    return {.task = [=] { sendError(nullptr, code, text); }};
}

Message parseMessage(std::string_view text) {
    // Copying a value recurses, so no deeper one may get in.
    constexpr int maxDepth = 100;
    const auto isShallow = [](int depth, Json::parse_event_t, const Json&) { return depth < maxDepth; };
    Json json = Json::parse(text, isShallow, false);
    if (json.is_discarded())
        return complaint(ErrorCode::ParseError, "the message is not JSON");
    if (!json.is_object() || (json.contains("method") ? !json["method"].is_string() : !json.contains("id")))
        return complaint(ErrorCode::InvalidRequest, "the message is not a request, a notification or a response");
    std::string method = json.value("method", "");
    Json body = std::move(json[method.empty() ? "result" : "params"]);
    return {std::move(method), std::move(json["id"]), std::move(body)};
}

size_t contentLength(std::string headers) {
    std::ranges::transform(headers, headers.begin(), [](unsigned char letter) { return std::tolower(letter); });
    constexpr std::string_view key = "content-length:";
    const size_t at = headers.find(key);
    return at == std::string::npos ? 0 : std::strtoull(headers.c_str() + at + key.size(), nullptr, 10);
}

void readInput(Inbox& inbox) {
    std::string input;
    std::vector<char> chunk(size_t{1} << 16);
    while (const size_t count = platform::readInput(chunk)) {
        input.append(chunk.data(), count);
        inbox.post(takeMessages(input));
    }
    inbox.post({{"exit"}});
}

} // namespace

std::vector<Message> takeMessages(std::string& input) {
    std::vector<Message> messages;
    size_t start = 0;
    for (size_t blank = 0; (blank = input.find("\r\n\r\n", start)) != std::string::npos;) {
        const size_t body = blank + 4;
        const size_t length = contentLength(input.substr(start, blank - start));
        if (length > input.size() - body)
            break;
        messages.push_back(parseMessage(std::string_view(input).substr(body, length)));
        start = body + length;
    }
    input.erase(0, start);
    return messages;
}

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

void sendResult(const Json& id, Json result) { send({{"id", id}, {"result", std::move(result)}}); }

void sendError(const Json& id, ErrorCode code, std::string_view message) {
    send({{"id", id}, {"error", {{"code", static_cast<int>(code)}, {"message", message}}}});
}

std::shared_ptr<Inbox> Inbox::listen() {
    auto inbox = std::make_shared<Inbox>();
    // A blocked read cannot be interrupted, so the thread ends with the process.
    std::thread([inbox] { readInput(*inbox); }).detach();
    return inbox;
}

void Inbox::post(std::vector<Message> messages) {
    std::unique_lock lock(mutex_);
    for (Message& message : messages) {
        const auto isTarget = [&](const Message& other) {
            return other.isRequest() && other.id == lookup(message.body, {"id"});
        };
        const auto target =
            message.method == cancelMethod ? std::ranges::find_if(messages_, isTarget) : messages_.end();
        if (target != messages_.end())
            target->isCancelled = true;
        else
            messages_.push_back(std::move(message));
    }
    size_ = messages_.size();
    lock.unlock();
    arrived_.notify_one();
}

Message Inbox::take(const std::function<bool(const Message&)>& isQuick) {
    std::unique_lock lock(mutex_);
    arrived_.wait(lock, [&] { return !messages_.empty(); });
    lock.unlock();
    if (std::optional<Message> quick = takeQuick(isQuick))
        return std::move(*quick);
    lock.lock();
    return remove(messages_.begin());
}

std::optional<Message> Inbox::takeQuick(const std::function<bool(const Message&)>& isQuick) {
    const std::lock_guard lock(mutex_);
    for (auto at = messages_.begin(); at != messages_.end() && at->isRequest(); ++at)
        if (at->isCancelled || isQuick(*at))
            return remove(at);
    return std::nullopt;
}

bool Inbox::holdsCancellation(const Json& id) {
    const std::lock_guard lock(mutex_);
    return std::ranges::any_of(messages_, [&](const Message& message) {
        return message.method == cancelMethod && lookup(message.body, {"id"}) == id;
    });
}

Message Inbox::remove(const std::deque<Message>::iterator& place) {
    Message message = std::move(*place);
    messages_.erase(place);
    size_ = messages_.size();
    return message;
}

} // namespace slanglens::lsp
