implementing shapes;

static const float pi = 3.14;

public struct Disc : IShape
{
    public float radius;
    public float area() { return pi * radius * radius; }
}
