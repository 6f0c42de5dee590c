// throw, try and catch.

enum Small { Negative = 1, Zero = 2 }
struct Large { int by; }

int checked(int x, inout int cleanups) throws Small
{
    defer cleanups++;
    if (x < 0)
        throw Small.Negative;
    if (x == 0)
        throw Small.Zero;
    return x;
}

int doubled(int x, inout int cleanups) throws Small { return 2 * (try checked(x, cleanups)); }

// @run outcome(x = 3)
// @expect return = [6, 1]
// @run outcome(x = 0)
// @expect return = [-2, 1]
// @run outcome(x = 60)
// @expect return = [1020, 1]
int2 outcome(int x)
{
    int cleanups = 0;
    int result = 0;
    do
    {
        let value = try doubled(x, cleanups);
        if (value > 100)
            throw Large(value - 100);
        result = value;
    }
    catch (small : Small)
    {
        result = -int(small);
    }
    catch (large : Large)
    {
        result = 1000 + large.by;
    }
    return int2(result, cleanups);
}
