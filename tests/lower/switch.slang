// Switches, with fall-through and a default anywhere.

int path(int x)
{
    int trail = 0;
    switch (x)
    {
    case 0:
    case 1:
        trail = trail * 10 + 1;
    default:
        trail = trail * 10 + 2;
        if (x == 1)
            break;
    case 2:
        int digit = 3;
        trail = trail * 10 + digit;
        break;
    case 3:
        return -1;
    }
    return trail;
}

// @run paths(zero = 0)
// @expect return = [123, 12, 3, -1, 23]
int[5] paths(int zero) { return { path(zero), path(zero + 1), path(zero + 2), path(zero + 3), path(zero + 9) }; }

// @run continuesTheLoop(n = 4)
// @expect return = 302
int continuesTheLoop(int n)
{
    int total = 0;
    for (int i = 0; i < n; i++)
    {
        switch (i)
        {
        case 1: continue;
        case 2: total += i; break;
        }
        total += 100;
    }
    return total;
}
