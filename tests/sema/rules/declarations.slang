// The rules on variables, parameters and attributes.

uniform int fromHost;
int computed() { return 1; }

static const float root = sqrt(2.0);
static const int early = fromHost; // error: not-constant
static const int called = computed(); // error: not-constant
const int notStatic = 1; // error: invalid-declaration
groupshared int preset = 1; // error: invalid-declaration

struct Bits { uint low : 4; uint high : 40; }; // error: invalid-declaration
struct Open { int rest[]; int last; }; // error: invalid-declaration
extension Bits { int stored; } // error: invalid-declaration

void gap(int first = 1, int second) {} // error: invalid-declaration
void outDefault(out int value = 1) { value = 1; } // error: invalid-declaration

[numthreads(0, 1, 1)] void noThreads() {} // error: invalid-attribute
[MaxIters(4)] void notALoop() {} // error: invalid-attribute
[Diferentiable] void misspelled() {} // warning: unknown-attribute
