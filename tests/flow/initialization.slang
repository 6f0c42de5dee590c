// Missing returns, reads of what nothing assigned, and outputs left unassigned.

struct Pair { float a; float b; };
struct Empty {};

int oneBranch(int x) { if (x > 0) return 1; } // warning: missing-return
int onlyInLoop(int x) { for (int i = 0; i < x; i++) return 1; } // warning: missing-return
int noDefault(int x) { switch (x) { case 1: return 1; } } // warning: missing-return
int brokenLoop(int x) { while (true) { if (x > 0) break; return 1; } } // warning: missing-return
int endlessLoop(int x) { while (true) { if (x > 0) return 1; } }
int everyCase(int x) { switch (x) { case 1: return 1; default: return 2; } }
int constantTest() { if (true) return 1; }
int inlineCuda() { __intrinsic_asm "1"; }

float never() { float a; return a; } // warning: uninitialized-use
float element() { float a[2]; return a[0]; } // warning: uninitialized-use
float summed(int n) { float a; for (int i = 0; i < n; i++) a += 1; return a; } // warning: uninitialized-use
float onOnePath(int x) { float a; if (x > 0) a = 1; return a; }
float partOnOnePath(int x) { Pair p; if (x > 0) p.a = 1; return p.a; } // warning: maybe-uninitialized
float testedAgain(int x) { Pair p; if (x > 0) p.a = 1; if (x <= 0) return 0; return p.a; }
float filledByLoop(int n) { float a[4]; for (int i = 0; i < n; i++) a[i] = i; return a[0]; }
float inPart() { Pair p; p.a = 1; return p.a; }
float fromEarlierRound(int n) { float a; for (int i = 0; i < n; i++) { if (i > 0) return a; a = 1; } return 0; }
float byCall() { float s; float c; sincos(1.0, s, c); return s + c; }
Empty nothingToAssign() { Empty e; return e; }
T unknown<T>() { T t; return t; }

void forgotten(out float a) {} // warning: unassigned-output
void early(out float a, int x)
{
    if (x > 0)
        return; // warning: unassigned-output
    a = 1;
}
float readFirst(out float a) { float b = a; a = 1; return b; } // warning: uninitialized-use
void partly(out Pair p) { p.a = 1; }
void onPurpose(out float a) { unmodified(a); }

struct Counter
{
    int count;
    int limit;
    int step = 1;
    __init(int start) { count = start; } // warning: unassigned-output
    __init(int start, int end) { count = start; limit = end; }
};

#pragma warning(disable : 41010)
int silenced(int x) { if (x > 0) return 1; }
#pragma warning(error : 41016)
float raised() { float a; return a; } // error: uninitialized-use
