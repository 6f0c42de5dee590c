#pragma once

namespace slanglens::lsp {

/// Serves the Language Server Protocol on standard input and output. Returns the exit status. The checker runs on the
/// calling thread, which therefore needs a deep stack.
int serve();

} // namespace slanglens::lsp
