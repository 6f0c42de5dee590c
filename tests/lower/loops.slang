// Loops, `continue` and labelled breaks.

// @run skipsAndStops(n = 10)
// @expect return = 16
int skipsAndStops(int n)
{
    int total = 0;
    for (int i = 0; i < n; i++)
    {
        if (i % 2 == 0)
            continue;
        if (i > 7)
            break;
        total += i;
    }
    return total;
}

// @run testsAfter(n = 0)
// @expect return = 1
int testsAfter(int n)
{
    int rounds = 0;
    do
    {
        rounds++;
        continue;
    } while (rounds < n);
    return rounds;
}

// @run leavesBoth(product = 12)
// @expect return = [3, 4]
int2 leavesBoth(int product)
{
    int2 found = -1;
outer:
    for (int a = 1; a < 5; a++)
        for (int b = 1; b < 5; b++)
            if (a * b == product)
            {
                found = int2(a, b);
                break outer;
            }
    return found;
}

// @run unrolled(x = 2)
// @expect return = 12
int unrolled(int x)
{
    int total = 0;
    $for (i in Range(1, 4)) { total += i * x; }
    return total;
}
