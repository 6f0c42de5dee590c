#include "ir/probes.h"

#include "ir/rewriter.h"

#include <cstddef>
#include <cstring>

namespace slanglens::ir {
namespace {

// A log is an array of U64: the chosen block and thread, then for each site its two counts and its ScalarLogs.
constexpr size_t wordSize = sizeof(uint64_t);
constexpr size_t headerWords = 6;
constexpr size_t countWords = 2;
constexpr size_t scalarWords = sizeof(ScalarLog) / wordSize;
constexpr uint64_t signBit = uint64_t{1} << 63;

constexpr TypeId boolType = Module::scalarType(Scalar::Bool);
constexpr TypeId indexType = Module::scalarType(Scalar::U32);
constexpr TypeId wordType = Module::scalarType(Scalar::U64);

/// The first word of each site, and then the end.
std::vector<size_t> layOut(const ProbeSites& sites) {
    std::vector<size_t> starts = {headerWords};
    for (const ProbeSite& site : sites)
        starts.push_back(starts.back() + countWords + site.scalars.size() * scalarWords);
    return starts;
}

ValueId index(Builder& out, size_t value) { return out.integer(Scalar::U32, static_cast<int64_t>(value)); }
ValueId word(Builder& out, uint64_t value) { return out.integer(Scalar::U64, static_cast<int64_t>(value)); }

/// A U64 that is ordered as the value is, so that one atomic serves every type.
ValueId encodeKey(Builder& out, ValueId value, Scalar scalar) {
    if (isSignedInteger(scalar))
        return out.apply(Op::Xor, {out.convert(out.convert(value, Scalar::I64), Scalar::U64), word(out, signBit)});
    if (!isFloat(scalar))
        return out.convert(value, Scalar::U64);
    const ValueId bits = out.emit(Op::BitCast, wordType, {out.convert(value, Scalar::F64)});
    const ValueId isPositive = out.apply(Op::Less, {bits, word(out, signBit)});
    const ValueId flipped = out.emit(Op::Select, wordType, {isPositive, word(out, signBit), word(out, UINT64_MAX)});
    return out.apply(Op::Xor, {bits, flipped});
}

/// The globals and functions that probes share. They are called, not copied, which keeps a probed kernel small.
class Recorder {
public:
    Recorder(Module& module, const ProbeSites& sites)
        : module_(module), starts_(layOut(sites)),
          log_(module.addGlobal({"probe_log", module.pointerTo(wordType), Storage::Uniform})),
          isChosen_(module.addGlobal({"probe_is_chosen", boolType, Storage::Private})),
          hasReached_(
              module.addGlobal({"probe_has_reached",
                                module.derivedType(TypeKind::Array, boolType, static_cast<uint32_t>(sites.size() + 1)),
                                Storage::Private})),
          reach_(defineReach()), record_(defineRecord()) {}

    GlobalId log() const { return log_; }

    /// A host function is one thread, whichever thread of its kernels is chosen.
    void startThread(Builder& out, EntryKind kind) const {
        ValueId isChosen = out.integer(Scalar::Bool, 1);
        for (size_t position = 0; position < headerWords && kind != EntryKind::Host; ++position) {
            const ValueId own =
                out.emit(position < 3 ? Op::BlockIndex : Op::ThreadIndex, indexType, {index(out, position % 3)});
            const ValueId wanted = out.load(wordAddress(out, index(out, position)));
            isChosen = out.apply(Op::And, {isChosen, out.apply(Op::Equal, {out.convert(own, Scalar::U64), wanted})});
        }
        out.store(out.globalAddress(isChosen_), isChosen);
    }

    void probe(Builder& out, size_t site, std::span<const ValueId> values) const {
        const ValueId isFirst = out.call(reach_, {index(out, site), index(out, starts_[site])});
        size_t start = starts_[site] + countWords;
        for (const ValueId value : values) {
            const Scalar scalar = module_[out.typeOf(value)].scalar;
            const ValueId isNan = out.apply(Op::NotEqual, {value, value});
            out.call(record_, {index(out, start), encodeKey(out, value, scalar), isNan, isFirst});
            start += scalarWords;
        }
    }

private:
    ValueId wordAddress(Builder& out, ValueId start, size_t words = 0) const {
        const ValueId log = out.load(out.globalAddress(log_));
        return out.emit(Op::Offset, out.typeOf(log), {log, out.apply(Op::Add, {start, index(out, words)})});
    }

    /// Counts a visit, and says whether it is the chosen thread's first.
    FunctionId defineReach() {
        const FunctionId id = module_.addFunction({.name = "probe_reach",
                                                   .parameters = {{"site", indexType}, {"start", indexType}},
                                                   .result = boolType,
                                                   .isNoInline = true});
        Builder out(module_, id);
        const ValueId site{0};
        const ValueId start{1};
        const ValueId flag = out.elementAddress(out.globalAddress(hasReached_), site);
        const ValueId isFirst = out.variable(boolType);
        out.open(Op::If, {out.apply(Op::Not, {out.load(flag)})});
        out.store(flag, out.integer(Scalar::Bool, 1));
        out.emit(Op::AtomicAdd, wordType, {wordAddress(out, start), word(out, 1)});
        out.close();
        out.open(Op::If, {out.load(out.globalAddress(isChosen_))});
        const ValueId count = wordAddress(out, start, 1);
        const ValueId before = out.load(count);
        out.store(count, out.apply(Op::Add, {before, word(out, 1)}));
        out.store(isFirst, out.apply(Op::Equal, {before, word(out, 0)}));
        out.close();
        out.emit(Op::Return, Module::voidType(), {out.load(isFirst)});
        return id;
    }

    /// Updates one ScalarLog.
    FunctionId defineRecord() {
        const FunctionId id = module_.addFunction(
            {.name = "probe_record",
             .parameters = {{"start", indexType}, {"key", wordType}, {"isNan", boolType}, {"isFirst", boolType}},
             .result = Module::voidType(),
             .isNoInline = true});
        Builder out(module_, id);
        const ValueId start{0};
        const ValueId key{1};
        const ValueId isNan{2};
        const ValueId isFirst{3};
        const auto field = [&](size_t offset) { return wordAddress(out, start, offset / wordSize); };
        out.open(Op::If, {out.load(out.globalAddress(isChosen_))});
        out.store(field(offsetof(ScalarLog, last)), key);
        out.open(Op::If, {isFirst});
        out.store(field(offsetof(ScalarLog, first)), key);
        out.close();
        out.close();
        out.open(Op::If, {isNan});
        raise(out, field(offsetof(ScalarLog, hasNan)), word(out, 1));
        out.otherwise();
        raise(out, field(offsetof(ScalarLog, invertedLowest)), out.apply(Op::Not, {key}));
        raise(out, field(offsetof(ScalarLog, highest)), key);
        out.close();
        out.emit(Op::Return, Module::voidType());
        return id;
    }

    /// Few values set a record, so looking first spares nearly all the contended atomics. The word only grows, so
    /// a stale look is harmless; an atomic one would be taken by the executor for a spin loop.
    static void raise(Builder& out, ValueId address, ValueId value) {
        out.open(Op::If, {out.apply(Op::Less, {out.load(address), value})});
        out.emit(Op::AtomicMax, wordType, {address, value});
        out.close();
    }

    Module& module_;
    std::vector<size_t> starts_;
    GlobalId log_, isChosen_, hasReached_;
    FunctionId reach_, record_;
};

class Expander : public Rewriter {
public:
    /// `entry` is null for a function that is not one.
    Expander(Builder& out, const Function& source, const Recorder& recorder, const Entry* entry)
        : Rewriter(out, source), recorder_(recorder) {
        if (entry)
            recorder.startThread(out, entry->kind);
    }

private:
    ValueId rewrite(ValueId value, const Instruction& instruction) override {
        if (instruction.op != Op::Probe)
            return copy(value);
        recorder_.probe(out, instruction.immediate, mappedOperands(instruction));
        return {};
    }

    const Recorder& recorder_;
};

} // namespace

ProbeLog::ProbeLog(const ProbeSites& probed, const ThreadPlace& chosen) : chosen(chosen) {
    for (const ProbeSite& site : probed)
        sites.push_back({.scalars = std::vector<ScalarLog>(site.scalars.size())});
}

GlobalId expandProbes(Module& module, const ProbeSites& sites) {
    std::vector<const Entry*> entries(module.functions.size());
    for (const Entry& entry : module.entries)
        entries[entry.function.index] = &entry;
    const Recorder recorder(module, sites);
    for (uint32_t function = 0; function < entries.size(); ++function)
        rewriteFunction<Expander>(module, {function}, recorder, entries[function]);
    return recorder.log();
}

Bytes blankLog(const ProbeSites& sites, const ThreadPlace& chosen) {
    const uint64_t header[headerWords] = {chosen.block[0],  chosen.block[1],  chosen.block[2],
                                          chosen.thread[0], chosen.thread[1], chosen.thread[2]};
    Bytes log(layOut(sites).back() * wordSize);
    std::memcpy(log.data(), header, sizeof header);
    return log;
}

void readLog(const Bytes& bytes, ProbeLog& log) {
    const std::byte* next = bytes.data() + headerWords * wordSize;
    const auto read = [&](auto& target) {
        std::memcpy(&target, next, sizeof target);
        next += sizeof target;
    };
    for (SiteLog& each : log.sites) {
        read(each.threads);
        read(each.count);
        for (ScalarLog& scalar : each.scalars)
            read(scalar);
    }
}

uint64_t decodeKey(Scalar scalar, uint64_t key) {
    if (isFloat(scalar))
        return key & signBit ? key ^ signBit : ~key;
    return isSignedInteger(scalar) ? key ^ signBit : key;
}

} // namespace slanglens::ir
