#pragma once

#include "ir/builder.h"
#include "ir/launch.h"

namespace slanglens::cuda {

/// A kernel built in IR, which takes a pointer to 64-bit words and appends its results to a row for each thread.
class TestKernel {
public:
    explicit TestKernel(uint32_t threads);

    ir::Module module;
    ir::Builder out;
    ir::ValueId thread;

    /// `values[index]`, as the low bytes of each word, read from memory so that no compiler can fold it.
    ir::ValueId input(Scalar scalar, const std::vector<uint64_t>& values, ir::ValueId index);
    /// Makes a column of the results, and gives this thread's place in it.
    ir::ValueId column(std::string label, Scalar scalar);
    void record(std::string label, ir::ValueId value);
    ir::ValueId word(uint32_t value) { return out.integer(Scalar::U32, value); }

    /// Runs the kernel on the executor and through the driver, and checks that each result agrees.
    void compareBackEnds();

private:
    ir::ValueId addressOf(ir::ValueId words, uint32_t start, ir::ValueId index, Scalar scalar);

    struct Column {
        std::string label;
        Scalar scalar;
    };
    uint32_t threads_;
    std::vector<uint64_t> inputs_;
    std::vector<Column> columns_;
};

} // namespace slanglens::cuda
