// What is evaluated, and when.

int next(inout int counter) { return ++counter; }

// @run shortCircuit(no = false)
// @expect return = [0, 1, 2]
int3 shortCircuit(bool no)
{
    int calls = 0;
    bool a = no && next(calls) > 0;
    int first = calls;
    bool b = no || next(calls) > 0;
    int second = calls;
    int picked = no ? next(calls) + next(calls) : next(calls);
    return int3(first, second, picked);
}

// @run indexOnce()
// @expect return = [1, 12, 3, 1]
int4 indexOnce()
{
    int3 v = int3(1, 2, 3);
    int calls = 0;
    v[next(calls)] += 10;
    return int4(v, calls);
}

// @run increments(x = 5)
// @expect return = [5, 7, 7, 6]
int4 increments(int x)
{
    int a = x++;
    int b = ++x;
    int c = x--;
    return int4(a, b, c, x);
}

// @run compoundReadsLast(x = 1)
// @expect return = 4
int compoundReadsLast(int x)
{
    x += next(x);
    return x;
}
