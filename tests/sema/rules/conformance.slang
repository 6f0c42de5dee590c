// What meets a requirement.

interface ICounter
{
    property value : int { get; set; }
    int next(int step);
    int twice() { return 2 * value; }
}

struct ByField : ICounter
{
    int value;
    static int next(int step, int extra = 0) { return step + extra; }
};

struct Lacking : ICounter // error: unmet-requirement
{
    int value;
};

struct Replacing : ICounter
{
    int value;
    int next(int step) { return step; }
    int twice() { return 0; } // error: unmet-requirement
};

interface INamed { int id(); }
extension ByField : INamed { int id() { return 1; } }
extension<T : INamed> T { int idPlusOne() { return id() + 1; } }

int uses(ByField concrete, INamed named)
{
    INamed boxed = concrete;
    if (let inner = named as ByField)
        return inner.twice();
    ByField unboxed = named; // error: type-mismatch
    return concrete.idPlusOne() + named.idPlusOne();
}
