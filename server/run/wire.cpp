#include "run/wire.h"

namespace slanglens::run {
namespace {

/// Writes or reads, so that each type's fields are listed once.
class Wire {
public:
    using Files = Map<std::string, SourcePointer>;

    explicit Wire(Files& files) : files_(files) {}
    Wire(Files& files, std::string_view input) : input_(input), isReading_(true), files_(files) {}

    template <class... Fields>
    void operator()(Fields&... fields) {
        (move(fields), ...);
    }

    std::string output;

private:
    void bytes(void* data, size_t size) {
        if (!isReading_) {
            output.append(static_cast<const char*>(data), size);
            return;
        }
        input_.remove_prefix(input_.copy(static_cast<char*>(data), size));
    }

    /// Only types with no padding, whose every byte has a value.
    template <class Plain>
        requires std::has_unique_object_representations_v<Plain> || std::is_floating_point_v<Plain>
    void move(Plain& value) {
        bytes(&value, sizeof value);
    }

    size_t count(size_t size) {
        move(size);
        return size;
    }

    void move(std::string& text) {
        text.resize(count(text.size()));
        bytes(text.data(), text.size());
    }

    template <class Element>
    void move(std::vector<Element>& elements) {
        if constexpr (std::is_same_v<Element, Diagnostic>)
            elements.resize(count(elements.size()), Diagnostic({}, {}, {}));
        else
            elements.resize(count(elements.size()));
        for (Element& element : elements)
            move(element);
    }

    template <class Content>
    void move(std::optional<Content>& content) {
        if (count(content.has_value()) == 0)
            return;
        move(content ? *content : content.emplace());
    }

    void move(SourcePointer& file) {
        if (count(file != nullptr) == 0)
            return;
        std::string path = isReading_ ? "" : file->path();
        move(path);
        SourcePointer& known = files_[path];
        if (count(!isReading_ && known != file && (!known || known->text() != file->text())) != 0) {
            std::string text = isReading_ ? "" : file->text();
            move(text);
            if (isReading_)
                known = std::make_shared<SourceFile>(std::move(path), std::move(text));
        }
        if (isReading_)
            file = known;
        else
            known = file;
    }

    void move(SourceRange& x) { (*this)(x.file, x.begin, x.end); }
    void move(Note& x) { (*this)(x.range, x.message); }
    void move(TextEdit& x) { (*this)(x.range, x.replacement); }
    void move(Fix& x) { (*this)(x.title, x.edits); }
    void move(Diagnostic& x) { (*this)(x.code, x.severity, x.range, x.message, x.notes, x.fixes); }
    void move(syntax::MacroDefinition& x) { (*this)(x.name, x.value); }
    void move(PrintReport& x) { (*this)(x.range, x.text); }
    void move(TensorFiles& x) { (*this)(x.values, x.unwritten, x.expected); }
    void move(ValueReport& x) {
        (*this)(x.name, x.type, x.brief, x.text, x.statistics, x.declaration, x.isChanged, x.literal, x.files);
    }
    void move(ProbeReport& x) {
        (*this)(x.kind, x.range, x.name, x.text, x.count, x.first, x.last, x.isSkipped, x.spread, x.threadsReached);
    }
    void move(Trace& x) { (*this)(x.thread, x.gridSize, x.blockSize, x.probes); }
    void move(Culprit& x) { (*this)(x.code, x.range, x.thread); }
    void move(Benchmark& x) {
        (*this)(x.warmUps, x.launches, x.fastest, x.lowerQuartile, x.median, x.upperQuartile, x.slowest, x.bytes,
                x.gigabytesPerSecond);
    }
    void move(Stage& x) { (*this)(x.seconds, x.isRunning, x.anchor); }
    void move(Reply& x) { (*this)(x.report, x.isLast); }
    void move(Job& x) {
        (*this)(x.task, x.path, x.unsaved, x.macros, x.searchPaths, x.commentLine, x.launch, x.backwardLaunch,
                x.skipsUndifferentiable, x.device, x.timeLimitSeconds, x.sanitize, x.measureCosts, x.fastMath,
                x.saveFolder, x.viewFolder, x.wantsValues, x.thread);
    }
    void move(Report& x) {
        (*this)(x.diagnostics, x.launch, x.isInferred, x.anchor, x.device, x.milliseconds, x.printed, x.values, x.trace,
                x.culprits, x.expectationsMet, x.isCancelled, x.benchmark);
    }

    void move(Message& message) {
        const size_t kind = count(message.index());
        if (isReading_)
            message = kind == 0   ? Message(Job())
                      : kind == 1 ? Message(Stage())
                      : kind == 2 ? Message(0.0)
                                  : Message(Reply());
        std::visit([this](auto& content) { move(content); }, message);
    }

    std::string_view input_;
    bool isReading_ = false;
    Files& files_;
};

} // namespace

std::string Codec::encode(Message message) {
    Wire wire(files_);
    wire(message);
    return std::move(wire.output);
}

Message Codec::decode(std::string_view bytes) {
    Message message;
    Wire{files_, bytes}(message);
    return message;
}

} // namespace slanglens::run
