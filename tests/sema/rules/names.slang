// Looking names up.

namespace outer { static const int depth = 1; namespace inner { int twice() { return 2 * depth; } } }
namespace outer { int reopened() { return inner::twice(); } }
using namespace outer;

struct Counter
{
    int count;
    static int start() { return 0; }
    static int peek() { return count; } // error: needs-instance
    void bump() { count++; } // error: not-assignable
    [mutating] void add(int amount) { count += max(amount, start()); }
};

int twin;
int twin; // error: redeclaration

int declaredLater(int value);
int declaredLater(int value) { return value; }
int declaredLater(int other) { return other; } // error: redeclaration

void uses(Counter counter, float3 point)
{
    int fine = reopened() + outer.inner.twice() + Counter.start() + counter.start() + declaredLater(1);
    int early = late; // error: undefined-name
    int late = 1;
    int late = 2; // error: redeclaration
    { int late = 3; }
    counter.total = 1; // error: no-member
    float fourth = point.w; // error: no-member
    int missing = outer::shallow; // error: no-member
    int aType = Counter; // error: not-a-value
    int fromType = Counter.count; // error: needs-instance
}

void notAType(declaredLater value) {} // error: not-a-type
