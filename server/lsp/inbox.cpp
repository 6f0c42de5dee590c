#include "lsp/inbox.h"

#include "platform/terminal.h"

#include <algorithm>
#include <thread>

namespace slanglens::lsp {
namespace {

constexpr std::string_view cancelMethod = "$/cancelRequest";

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

bool cancels(const Message& message, const Message& request) {
    return message.method == cancelMethod && request.isRequest() && lookup(message.body, {"id"}) == request.id;
}

std::shared_ptr<Inbox> Inbox::listen(PaceOf paceOf) {
    auto inbox = std::make_shared<Inbox>(paceOf);
    // A blocked read cannot be interrupted, so the thread ends with the process.
    std::thread([inbox] { readInput(*inbox); }).detach();
    return inbox;
}

void Inbox::post(std::vector<Message> messages) {
    std::unique_lock lock(mutex_);
    for (Message& message : messages) {
        const auto isTarget = [&](const Entry& entry) { return cancels(message, entry.message); };
        const auto target = message.method == cancelMethod ? std::ranges::find_if(entries_, isTarget) : entries_.end();
        if (target != entries_.end()) {
            target->message.isCancelled = true;
            target->pace = Pace::Quick;
        } else {
            const Pace pace = paceOf_(message);
            entries_.push_back({std::move(message), pace});
        }
    }
    lock.unlock();
    arrived_.notify_one();
}

bool Inbox::isPressing() {
    const std::lock_guard lock(mutex_);
    return std::ranges::any_of(entries_, [](const Entry& entry) { return entry.pace != Pace::Slow; });
}

void Inbox::waitBriefly() {
    constexpr std::chrono::microseconds moment(150);
    std::unique_lock lock(mutex_);
    arrived_.wait_for(lock, moment, [&] { return !entries_.empty(); });
}

bool Inbox::holds(const std::function<bool(const Message&)>& isWanted) {
    const std::lock_guard lock(mutex_);
    return std::ranges::any_of(entries_, isWanted, &Entry::message);
}

Message Inbox::take() {
    std::unique_lock lock(mutex_);
    arrived_.wait(lock, [&] { return !entries_.empty(); });
    lock.unlock();
    if (std::optional<Message> quick = takeQuick())
        return std::move(*quick);
    lock.lock();
    Message first = std::move(entries_.front().message);
    entries_.pop_front();
    return first;
}

std::optional<Message> Inbox::takeQuick() {
    const std::lock_guard lock(mutex_);
    const auto next = std::ranges::find_if(entries_, [](const Entry& entry) { return entry.pace != Pace::Slow; });
    if (next == entries_.end() || next->pace != Pace::Quick)
        return std::nullopt;
    Message quick = std::move(next->message);
    entries_.erase(next);
    return quick;
}

} // namespace slanglens::lsp
