#pragma once

#include "run/emit.h"
#include "syntax/format.h"
#include "workspace/settings.h"

#include <variant>

namespace slanglens::cli {

enum class Command : uint8_t { Check, Run, Test, Gradcheck, Emit, Cost, Bench, Fmt, Doctor, Lsp, Worker };
enum class Format : uint8_t { Text, Json, Sarif, Github };

enum ExitStatus : uint8_t { Success = 0, ErrorsFound = 1, WrongOptions = 2 };

struct Options {
    Command command = Command::Check;
    /// Files and folders, for the commands that take several.
    std::vector<std::string> paths;
    workspace::Options reading;
    Format format = Format::Text;
    bool warningsAreErrors = false;

    /// The file and the launch, for the commands that take one, and how to run.
    run::Job job;

    run::EmitOptions emit;
    std::string outputPath;
    /// For cost; 0 if it was not given.
    uint32_t blockThreads = 0;

    syntax::FormatOptions style;
    bool onlyChecksFormat = false;
};

/// Gives an exit status once it has printed the help, the version or a mistake.
std::variant<Options, int> parseOptions(int count, const char* const* words);

std::string_view version();

} // namespace slanglens::cli
