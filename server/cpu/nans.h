#pragma once

// Follows NaNs from where they are made to the outputs. A new NaN gets a tag in its payload, which the processor
// carries through arithmetic at no cost. The tag is taken off before the program or the user can see it.

#include "cpu/region.h"

namespace slanglens::cpu {

class Gang;

/// Whether the op can give a NaN when its operands are numbers.
bool canMakeNan(ir::Op op);

/// Runs the Handler in the immediate, on F32 or F64, and tags the NaNs that it makes.
Handler taggingHandler(Scalar scalar);

/// Copies floats of the step's type, without their tags.
const Step* removeNanTags(const Step& step, Strand& strand);

class NanTracker {
public:
    explicit NanTracker(Gang& gang) : gang_(gang) {}

    /// The making of one NaN.
    struct Birth {
        uint32_t site = 0;
        uint64_t thread = 0;
        Scalar scalar = Scalar::F32;
        std::array<uint64_t, 3> operands{};
    };

    bool isAnyMade() const { return !births_.empty(); }
    /// Gives `nan` with a tag that leads back to the birth.
    uint64_t tag(uint64_t nan, const Birth& birth);
    uint64_t untagged(Scalar scalar, uint64_t bits) const;
    /// For a float in an allocation.
    void afterWrite(const Access& access);
    /// At the end of the launch.
    void reportThoseInOutputs();

private:
    /// An element that was given a tagged NaN.
    struct Arrival {
        Birth birth;
        uint32_t site;
        Scalar scalar;
    };

    const Birth* birthOf(Scalar scalar, uint64_t bits) const;

    Gang& gang_;
    /// A tag is a family, which is a site while there are few, and a place in it. Halves keep only the family.
    std::vector<std::vector<Birth>> births_;
    Map<uint32_t, uint32_t> familyOfSite_;
    Map<uint64_t, Arrival> arrivals_;
};

} // namespace slanglens::cpu
