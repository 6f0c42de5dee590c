// Pointers, and the values of interfaces.

typealias SharedPtr = Ptr<float, Access.ReadWrite, AddressSpace.GroupShared>;
groupshared float tile[4];
RWStructuredBuffer<float> cells;

void spaces(float* device, int* other)
{
    SharedPtr inTile = __getAddress(tile[0]);
    SharedPtr next = __getAddress(inTile[1]);
    float* plain = &cells[0];
    bool same = device == other;
    device = device + 1;
    float* wrongSpace = __getAddress(tile[0]); // error: type-mismatch
    inTile = device; // error: type-mismatch
    void* untyped = device; // error: type-mismatch
    let inBuffer = __getAddress(cells[0]); // error: invalid-operands
    device[0.5] = 1; // error: type-mismatch
    device += 1; // error: invalid-operands
}

interface ICodec
{
    associatedtype Code;
    Code encode();
    float decode(Code code);
}
ICodec pick();

void objects()
{
    let first = pick();
    let second = pick();
    var code = first.encode();
    float back = first.decode(code);
    back = second.decode(code); // error: type-mismatch
    code = second.encode(); // error: type-mismatch
    let address = &first; // error: invalid-operands
}
