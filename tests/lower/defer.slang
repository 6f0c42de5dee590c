// Deferred statements run latest first, on every way out of their block.

void note(inout int trail, int digit) { trail = trail * 10 + digit; }

int early(inout int trail, bool leaves)
{
    defer note(trail, 1);
    defer note(trail, 2);
    if (leaves)
        return trail;
    defer note(trail, 3);
    return trail;
}

// @run onReturn(leaves = true)
// @expect return = [9, 921]
// @run onReturn(leaves = false)
// @expect return = [9, 9321]
int2 onReturn(bool leaves)
{
    int trail = 9;
    int seen = early(trail, leaves);
    return int2(seen, trail);
}

// @run inLoops(n = 5)
// @expect return = 9123
int inLoops(int n)
{
    int trail = 0;
    for (int i = 1; i < n; i++)
    {
        defer note(trail, i);
        if (i == 2)
            continue;
        if (i == 3)
            break;
        note(trail, 9);
    }
    return trail;
}
