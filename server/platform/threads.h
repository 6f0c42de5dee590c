#pragma once

#include <functional>

namespace slanglens::platform {

/// Runs `work` on `count` threads whose stacks suit deeply nested programs, and waits for them. It throws the first
/// exception that any of them threw.
void runOnLargeStacks(unsigned count, const std::function<void()>& work);

} // namespace slanglens::platform
