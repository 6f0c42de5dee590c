#include "cli/options.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdlib>

namespace slanglens::cli {
namespace {

/// `prefix`, a few digits, and perhaps one of `suffixes`.
bool isNumbered(std::string_view name, std::string_view prefix, std::string_view suffixes) {
    if (!name.starts_with(prefix))
        return false;
    name.remove_prefix(prefix.size());
    if (!name.empty() && suffixes.find(name.back()) != std::string_view::npos)
        name.remove_suffix(1);
    return !name.empty() && name.size() < 5 && name.find_first_not_of("0123456789") == std::string_view::npos;
}

struct CommandInfo {
    Command which;
    std::string_view name;
    const char* description;
};

constexpr CommandInfo commands[] = {
    {Command::Check, "check", "Type-check files or folders"},
    {Command::Run, "run", "Run one launch, and print its results"},
    {Command::Test, "test", "Run every @run line, and compare every @expect line"},
    {Command::Gradcheck, "gradcheck", "Compare derivatives with finite differences"},
    {Command::Emit, "emit", "Generate code for a file's entry points"},
    {Command::Cost, "cost", "Give each kernel's registers, spills, shared memory and occupancy"},
    {Command::Bench, "bench", "Time one launch on a GPU"},
    {Command::Fmt, "fmt", "Format files in place, changing only white space"},
    {Command::Doctor, "doctor", "Say which NVRTC, driver and GPUs were found"},
    {Command::Worker, "worker", "Run launches for another slanglens process"},
    {Command::Lsp, "lsp", "Serve the Language Server Protocol on standard input and output"},
};

class Grammar {
public:
    /// Defining options takes longer than checking a small file, so only the command in `firstWord` gets its own.
    explicit Grammar(std::string_view firstWord) {
        app_.require_subcommand(0, 1);
        app_.set_version_flag("--version", "slanglens " + std::string(version()));
        const bool isCommand = std::ranges::find(commands, firstWord, &CommandInfo::name) != std::end(commands);
        for (const CommandInfo& info : commands) {
            if (isCommand && info.name != firstWord)
                continue;
            CLI::App* command = app_.add_subcommand(std::string(info.name), info.description);
            command->callback([this, which = info.which] { options_.command = which; });
            addOptions(info.which, command);
        }
    }

    std::variant<Options, int> parse(int count, const char* const* words) {
        try {
            app_.parse(count, words);
            if (app_.get_subcommands().empty())
                throw CLI::RequiredError("A command");
        } catch (const CLI::ParseError& error) {
            return app_.exit(error) == 0 ? Success : WrongOptions;
        }
        for (const std::string& definition : definitions_)
            options_.reading.overlay({.macros = {workspace::parseMacro(definition)}});
        options_.job.macros = options_.reading.macros;
        options_.job.searchPaths = options_.reading.searchPaths;
        options_.format = format_ == "text"    ? Format::Text
                          : format_ == "json"  ? Format::Json
                          : format_ == "sarif" ? Format::Sarif
                                               : Format::Github;
        return options_;
    }

private:
    void addOptions(Command which, CLI::App* command) {
        switch (which) {
        case Command::Check: return addCheckedPaths(command);
        case Command::Run: return addRun(command);
        case Command::Test: addCheckedPaths(command); return addExecution(command);
        case Command::Gradcheck: return addGradcheck(command);
        case Command::Emit: return addEmit(command);
        case Command::Cost: return addCost(command);
        case Command::Bench: addLaunch(command); return addDevice(command);
        case Command::Fmt: return addFmt(command);
        case Command::Doctor: return addFormat(command, {"text", "json"});
        case Command::Lsp: command->add_flag("--stdio", "Accepted, since some editors pass it"); return;
        case Command::Worker: command->group(""); return;
        }
    }

    void addRun(CLI::App* command) {
        addLaunch(command);
        addExecution(command);
        command->add_option("--save", options_.job.saveFolder, "Write each result there as a .npy file")
            ->type_name("DIR");
        command->add_flag("--values", options_.job.wantsValues, "Show what each line did in one thread");
        addIndex(command, "--thread", options_.job.thread.thread, "That thread's index in its block; implies --values");
        addIndex(command, "--block", options_.job.thread.block, "That block's index in the grid; implies --values");
    }

    void addIndex(CLI::App* command, const char* name, std::array<uint32_t, 3>& index, const char* description) {
        const auto set = [this, &index, name](const std::vector<uint32_t>& given) {
            if (given.size() > index.size())
                throw CLI::ValidationError(name, "use at most three numbers");
            std::ranges::copy(given, index.begin());
            options_.job.wantsValues = true;
        };
        command->add_option_function<std::vector<uint32_t>>(name, set, description)
            ->type_name("X[,Y[,Z]]")
            ->delimiter(',')
            ->allow_extra_args(false);
    }

    void addGradcheck(CLI::App* command) {
        addLaunch(command);
        addExecution(command);
        command
            ->add_option("--backward", options_.job.backwardLaunch,
                         "A hand-written backward kernel to check against LAUNCH")
            ->type_name("LAUNCH");
    }

    void addFormat(CLI::App* command, std::vector<std::string> formats) {
        command->add_option("--format", format_, "How to write the results")->check(CLI::IsMember(std::move(formats)));
    }

    void addReading(CLI::App* command) {
        command->add_option("-D", definitions_, "Define a macro")->type_name("NAME[=VALUE]")->allow_extra_args(false);
        command->add_option("-I", options_.reading.searchPaths, "Search a folder for imports and includes")
            ->type_name("DIR")
            ->allow_extra_args(false);
    }

    void addPaths(CLI::App* command) {
        command->add_option("PATH", options_.paths, "Files or folders; by default, the working folder");
        addFormat(command, {"text", "json", "sarif", "github"});
    }

    void addFmt(CLI::App* command) {
        addPaths(command);
        command->add_flag("--check", options_.onlyChecksFormat, "Change nothing, and fail if a file is not formatted");
        command->add_option("--indent", options_.style.tabSize, "Columns to a level; 4 by default")
            ->check(CLI::Range(1, 16));
        command->add_flag("--tabs", options_.style.useTabs, "Indent with tabs");
    }

    void addCheckedPaths(CLI::App* command) {
        addPaths(command);
        addReading(command);
        command->add_flag("--warnings-as-errors", options_.warningsAreErrors, "Report each warning as an error");
    }

    void addFile(CLI::App* command) {
        command->add_option("FILE", options_.job.path, "A Slang file")->required();
        addReading(command);
        addFormat(command, {"text", "json"});
    }

    void addLaunch(CLI::App* command) {
        addFile(command);
        command->add_option("LAUNCH", options_.job.launch,
                            "As after @run; by default, the first @run line or the only kernel");
    }

    void addFastMath(CLI::App* command) {
        command->add_flag("--fast-math", options_.job.fastMath, "Compile for a GPU with --use_fast_math");
    }

    void addDevice(CLI::App* command) {
        const auto deviceProblem = [](const std::string& name) {
            return name == "auto" || name == "cpu" || name == "cuda" || isNumbered(name, "cuda:", "")
                       ? ""
                       : "use auto, cpu, cuda or cuda:N";
        };
        const auto secondsProblem = [](const std::string& text) {
            const double seconds = std::strtod(text.c_str(), nullptr);
            return seconds > 0 && seconds <= run::longestTimeLimitSeconds
                       ? ""
                       : "use a number of seconds above 0, up to 1000000";
        };
        command->add_option("--device", options_.job.device, "Where to run; auto takes a GPU if there is one")
            ->type_name("auto|cpu|cuda[:N]")
            ->check(deviceProblem);
        command->add_option("--time-limit", options_.job.timeLimitSeconds, "Stop a run after this long; 10 by default")
            ->type_name("SECONDS")
            ->check(secondsProblem);
        addFastMath(command);
    }

    void addExecution(CLI::App* command) {
        addDevice(command);
        command->add_flag("!--no-sanitize", options_.job.sanitize, "On the CPU, check bounds and ranks alone");
        command->add_flag("--costs", options_.job.measureCosts, "On the CPU, warn of what would be slow on a GPU");
    }

    void addEmit(CLI::App* command) {
        const std::vector<std::string> targets = {"cuda", "ptx", "cubin", "ir"};
        const auto setTarget = [this, targets](const std::string& name) {
            options_.emit.target = static_cast<run::EmitTarget>(std::ranges::find(targets, name) - targets.begin());
        };
        addCompilation(command);
        command->add_option_function<std::string>("--target", setTarget, "What to generate; cuda by default")
            ->check(CLI::IsMember(targets));
        command->add_option("-o,--output", options_.outputPath, "Write to this file")->type_name("FILE");
    }

    void addCost(CLI::App* command) {
        addCompilation(command);
        command->add_option("--threads", options_.blockThreads, "Threads in a block; by default an @run line's, or 256")
            ->check(CLI::Range(1, 1024));
    }

    void addCompilation(CLI::App* command) {
        addFile(command);
        command
            ->add_option("--arch", options_.emit.architecture, "The GPU architecture; by default the GPU's, or sm_75")
            ->type_name("sm_NN")
            ->check([](const std::string& name) {
                return isNumbered(name, "sm_", "af") ? "" : "use a name such as sm_90";
            });
        command->add_option("--entry", options_.emit.entries, "Only this function, such as square or square.bwd")
            ->type_name("NAME")
            ->allow_extra_args(false);
        addFastMath(command);
    }

    CLI::App app_{"Checks and runs GPU kernels written in Slang.", "slanglens"};
    Options options_;
    std::vector<std::string> definitions_;
    std::string format_ = "text";
};

} // namespace

std::variant<Options, int> parseOptions(int count, const char* const* words) {
    return Grammar(count > 1 ? words[1] : "").parse(count, words);
}

std::string_view version() { return SLANGLENS_VERSION; }

} // namespace slanglens::cli
