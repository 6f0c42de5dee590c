// Values as bytes, and pointers.

struct Mixed
{
    uint8_t a;
    uint16_t b;
    float c;
}

// @run toWords(mixed = {a = 1, b = 2, c = 1.0})
// @expect return = [131073, 1065353216]
uint2 toWords(Mixed mixed) { return reinterpret<uint2>(mixed); }

struct Tail
{
    uint8_t low;
    uint16_t high;
    uint8_t last;
}

struct Nested
{
    uint8_t first;
    Tail tail;
    uint8_t after;
}

// @run nested(words = [67305985, 134678021])
// @expect return = [1, 3, 7, 8]
uint4 nested(uint2 words)
{
    let value = reinterpret<Nested>(words);
    return uint4(value.first, value.tail.low, value.tail.last, value.after);
}

// @run toBytes(word = 67305985)
// @expect return = [1, 2, 3, 4]
uint8_t4 toBytes(uint word) { return bit_cast<uint8_t4>(word); }

// @run padsWithZeros(word = 7)
// @expect return = [7, 0]
uint2 padsWithZeros(uint word) { return reinterpret<uint2>(word); }

// @run walks<<<1, 1>>>(t = [1, 2, 3, 4])
// @expect t = [1, 12, 3, 1]
[CUDAKernel]
void walks(TensorView<int> t)
{
    int* last = t.data_ptr() + 3;
    *(last - 2) += 10;
    last[0] = last != nullptr && last > t.data_ptr();
}

// @run hashes()
// @expect return = 6363201
int hashes() { return getStringHash("ab"); }
