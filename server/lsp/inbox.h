#pragma once

#include "lsp/transport.h"

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

namespace slanglens::lsp {

/// How a message takes its turn.
enum class Pace : uint8_t {
    Quick,   ///< A request that overtakes slow ones, and is answered in their pauses.
    Slow,    ///< A request that may go through a whole file or workspace.
    InOrder, ///< It may change what later ones see, so none overtakes it.
};

/// Messages that wait for the server's thread. Any thread may use it.
class Inbox {
public:
    using PaceOf = Pace (*)(const Message& message);

    explicit Inbox(PaceOf paceOf) : paceOf_(paceOf) {}
    /// Fills the inbox from standard input, on a thread of its own. The end of the input arrives as "exit".
    static std::shared_ptr<Inbox> listen(PaceOf paceOf);

    void post(std::vector<Message> messages);
    /// Whether anything but slow requests is waiting.
    bool isPressing();
    /// Until a message arrives, or for as long as an editor takes between two that belong together.
    void waitBriefly();
    bool holds(const std::function<bool(const Message&)>& isWanted);
    /// Waits for the next message.
    Message take();
    /// A quick or cancelled request that may overtake all before it, if one is waiting.
    std::optional<Message> takeQuick();

private:
    struct Entry {
        Message message;
        Pace pace;
    };

    PaceOf paceOf_;
    std::mutex mutex_;
    std::condition_variable arrived_;
    std::deque<Entry> entries_;
};

/// Whether the message is a $/cancelRequest of that request.
bool cancels(const Message& message, const Message& request);

} // namespace slanglens::lsp
