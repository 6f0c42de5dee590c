// Jumps, switches and errors.

enum Failure { Empty }
enum Other { Full }

int risky(int value) throws Failure
{
    if (value == 0)
        throw Failure.Empty;
    if (value == 1)
        throw Other.Full; // error: type-mismatch
    return value;
}

int jumps(int value)
{
    outer: for (;;)
    {
        for (;;) { break outer; }
        defer { break; } // error: invalid-statement
    }
    switch (value)
    {
    case 1:
    case 2: break;
    case 1: break; // error: invalid-statement
    }
    do { value = try risky(value); } catch (failure : Failure) { value = 0; }
    value = risky(value); // error: invalid-operands
    continue; // error: invalid-statement
    return; // error: type-mismatch
}

void marked(int count)
{
    volatile int spin = 0; // error: invalid-declaration
    [branch] if (count > 0) {}
    [unroll] int local = 0; // error: invalid-attribute
    [flatten] while (count > 0) {} // error: invalid-attribute
    [TreatAsDifferentiable] return; // error: invalid-attribute
}
