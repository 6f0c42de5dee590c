// Properties and subscripts, through get, set and ref.

struct Box
{
    float2 low;
    float2 size;
    int writes;

    property float2 high
    {
        get { return low + size; }
        set
        {
            size = newValue - low;
            writes++;
        }
    }
}

void triple(inout float x) { x *= 3; }

// @run throughSetter(one = 1)
// @expect return = [3, 8, 2]
float3 throughSetter(float one)
{
    Box box = { float2(one), float2(2), 0 };
    box.high.x += 1;
    triple(box.high.y);
    return float3(box.size, box.writes);
}

struct Grid
{
    int cells[4];

    __subscript(int row, int column) -> int
    {
        get { return cells[2 * row + column]; }
        set { cells[2 * row + column] = newValue; }
    }

    property int last { ref { return cells[3]; } }
}

// @run subscripts(row = 1)
// @expect return = [0, 0, 6, 12]
int[4] subscripts(int row)
{
    Grid grid = {};
    grid[row, 0] = 5;
    grid[row, 0]++;
    grid.last = 2;
    grid.last *= grid[row, 0];
    return grid.cells;
}
