#pragma once

// JSON-RPC on standard input and output.

#include "run/json.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

namespace slanglens::lsp {

/// The value at the end of a path of keys, or null if any step is missing.
const Json& lookup(const Json& json, std::initializer_list<const char*> keys);

struct Message {
    /// Empty for a response, and for text that is no message.
    std::string method;
    /// Null for a notification.
    Json id;
    /// The parameters, or a response's result.
    Json body;
    /// A $/cancelRequest overtook it in the queue.
    bool isCancelled = false;
    /// Work that another thread hands to the server's; the other fields are then unused.
    std::function<void()> task;

    bool isRequest() const { return !method.empty() && !id.is_null(); }
};

/// Removes the whole messages from the front of `input`.
std::vector<Message> takeMessages(std::string& input);

enum class ErrorCode : int32_t {
    ParseError = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    InternalError = -32603,
    ServerNotInitialized = -32002,
    RequestCancelled = -32800,
    RequestFailed = -32803,
};

void sendNotification(std::string_view method, Json params);
void sendRequest(const Json& id, std::string_view method, Json params);
void sendResult(const Json& id, Json result);
void sendError(const Json& id, ErrorCode code, std::string_view message);

/// Messages that wait for the server's thread. Any thread may use it.
class Inbox {
public:
    /// Fills the inbox from standard input, on a thread of its own. The end of the input arrives as "exit".
    static std::shared_ptr<Inbox> listen();

    void post(std::vector<Message> messages);
    bool empty() const { return size_ == 0; }
    /// Waits for the next message. Among requests that no edit separates, the quick ones go first.
    Message take(const std::function<bool(const Message&)>& isQuick);
    /// A quick request that no edit comes before, if one is waiting.
    std::optional<Message> takeQuick(const std::function<bool(const Message&)>& isQuick);
    /// Whether a cancellation of a request that was already taken is waiting.
    bool holdsCancellation(const Json& id);

private:
    Message remove(const std::deque<Message>::iterator& place);

    std::mutex mutex_;
    std::condition_variable arrived_;
    std::deque<Message> messages_;
    std::atomic<size_t> size_ = 0;
};

} // namespace slanglens::lsp
