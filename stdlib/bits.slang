// Bit counts, bit fields, bit casts and packed formats.

#include "shapes.slangh"

// The bits of `value`, with zeros above them whatever its sign.
uint __bits32<T : INTEGER>(T value) { return uint(value) & (0xffffffffu >> ((32 - 8 * sizeof(T)) & 31)); }

/// The number of bits that are set.
uint countbits<T : INTEGER>(T value)
{
    return sizeof(T) == 8 ? uint(__countBits(uint64_t(value))) : __countBits(__bits32(value));
}

/// The place of the highest set bit, or of a negative number's highest clear bit; 0xffffffff if there is none.
uint firstbithigh<T : INTEGER>(T value)
{
    let bits = value < T(0) ? ~value : value;
    return sizeof(T) == 8 ? 63 - uint(__leadingZeros(uint64_t(bits))) : 31 - __leadingZeros(uint(bits));
}

/// The place of the lowest set bit; 0xffffffff if there is none.
uint firstbitlow<T : INTEGER>(T value)
{
    let lowest = value & (T(0) - value);
    return sizeof(T) == 8 ? firstbithigh(uint64_t(lowest)) : firstbithigh(__bits32(lowest));
}

/// The bits in the opposite order.
T reversebits<T : INTEGER>(T value)
{
    return sizeof(T) == 8 ? T(__reverseBits(uint64_t(value)))
                          : T(__reverseBits(uint(value)) >> ((32 - 8 * sizeof(T)) & 31));
}

#define ON_VECTORS(Result, name) \
    vector<Result, N> name<T : INTEGER, let N : int>(vector<T, N> value) EACH_ELEMENT(VECTOR_OF(Result), name(value[i]))

/// The number of bits that are set in each element.
ON_VECTORS(uint, countbits)
/// `firstbithigh` of each element.
ON_VECTORS(uint, firstbithigh)
/// `firstbitlow` of each element.
ON_VECTORS(uint, firstbitlow)
/// The bits of each element in the opposite order.
ON_VECTORS(T, reversebits)

#define BITFIELD_EXTRACT(GENERICS, OF, unused) \
    OF(T) bitfieldExtract<GENERICS(INTEGER)>(OF(T) value, uint offset, uint bits) \
    { \
        let spare = uint(8 * sizeof(T)) - bits; \
        return bits == 0 ? OF(T)(T(0)) : (value << T(spare - offset)) >> T(spare); \
    }

/// The `bits` bits of `value` from `offset` up. A signed type extends their sign.
UP_TO_VECTORS(BITFIELD_EXTRACT, )

#define BITFIELD_INSERT(GENERICS, OF, unused) \
    OF(T) bitfieldInsert<GENERICS(INTEGER)>(OF(T) base, OF(T) insert, uint offset, uint bits) \
    { \
        let mask = (bits >= 8 * sizeof(T) ? ~T(0) : (T(1) << T(bits)) - T(1)) << T(offset); \
        return (base & ~mask) | ((insert << T(offset)) & mask); \
    }

/// `base`, with its `bits` bits from `offset` up replaced by the low bits of `insert`.
UP_TO_VECTORS(BITFIELD_INSERT, )

#define BIT_CAST(name, To, From) \
    [__primitive("reinterpret")] To name(From x); \
    [__primitive("reinterpret")] vector<To, N> name<let N : int>(vector<From, N> x); \
    [__primitive("reinterpret")] matrix<To, N, M> name<let N : int, let M : int>(matrix<From, N, M> x);
#define BIT_CASTS_32(name, To) BIT_CAST(name, To, float) BIT_CAST(name, To, int) BIT_CAST(name, To, uint)
#define BIT_CASTS_16(name, To) BIT_CAST(name, To, half) BIT_CAST(name, To, int16_t) BIT_CAST(name, To, uint16_t)

/// The `float` with the same bits.
BIT_CASTS_32(asfloat, float)
/// The `int` with the same bits.
BIT_CASTS_32(asint, int)
/// The `uint` with the same bits.
BIT_CASTS_32(asuint, uint)
/// The `half` with the same bits.
BIT_CASTS_16(asfloat16, half)
/// The `int16_t` with the same bits.
BIT_CASTS_16(asint16, int16_t)
/// The `uint16_t` with the same bits.
BIT_CASTS_16(asuint16, uint16_t)

/// The `double` with these two halves as its bits.
double asdouble(uint lowbits, uint highbits) { return bit_cast<double>(uint64_t(highbits) << 32 | lowbits); }
/// The two `double`s with these halves as their bits.
double2 asdouble(uint2 lowbits, uint2 highbits)
{
    return double2(asdouble(lowbits.x, highbits.x), asdouble(lowbits.y, highbits.y));
}

/// The two halves of the bits of a `double`.
void asuint(double value, out uint lowbits, out uint highbits)
{
    let bits = bit_cast<uint64_t>(value);
    lowbits = uint(bits);
    highbits = uint(bits >> 32);
}

#define CONVERSION(name, To, From, CONVERT) \
    To name(From value) { return CONVERT(SCALAR_OF); } \
    vector<To, N> name<let N : int>(vector<From, N> value) { return CONVERT(VECTOR_OF); }
#define FROM_HALF_BITS(OF) OF(float)(asfloat16(OF(uint16_t)(value)))
#define TO_HALF_BITS(OF) OF(uint)(asuint16(OF(half)(value)))
#define FROM_HALF(OF) OF(float)(value)
#define TO_HALF(OF) OF(half)(value)

/// The `half` in the low 16 bits, as a `float`.
CONVERSION(f16tof32, float, uint, FROM_HALF_BITS)
/// The `half` as a `float`.
CONVERSION(f16tof32, float, half, FROM_HALF)
/// The bits of the nearest `half`, in the low 16 bits.
CONVERSION(f32tof16, uint, float, TO_HALF_BITS)
/// The nearest `half`.
CONVERSION(f32tof16_, half, float, TO_HALF)

/// Four signed bytes in a `uint`.
typealias int8_t4_packed = uint;
/// Four unsigned bytes in a `uint`.
typealias uint8_t4_packed = uint;

#define BYTES(Byte) reinterpret<vector<Byte, 4>>(packedValue)
#define UNPACK_BYTES(name, Element, Byte) \
    vector<Element, 4> name(uint packedValue) { return vector<Element, 4>(BYTES(Byte)); }

/// The four signed bytes, lowest first.
UNPACK_BYTES(unpackInt4x8ToInt32, int, int8_t)
/// The four signed bytes, lowest first.
UNPACK_BYTES(unpackInt4x8ToInt16, int16_t, int8_t)
/// The four unsigned bytes, lowest first.
UNPACK_BYTES(unpackUint4x8ToUint32, uint, uint8_t)
/// The four unsigned bytes, lowest first.
UNPACK_BYTES(unpackUint4x8ToUint16, uint16_t, uint8_t)
/// The four signed bytes, lowest first.
UNPACK_BYTES(unpack_s8s32, int, int8_t)
/// The four signed bytes, lowest first.
UNPACK_BYTES(unpack_s8s16, int16_t, int8_t)
/// The four unsigned bytes, lowest first.
UNPACK_BYTES(unpack_u8u32, uint, uint8_t)
/// The four unsigned bytes, lowest first.
UNPACK_BYTES(unpack_u8u16, uint16_t, uint8_t)

#define PACK_BYTES(name, Wide, Narrow, ...) \
    uint name(vector<Wide, 4> unpackedValue) { return reinterpret<uint>(vector<uint8_t, 4>(__VA_ARGS__)); } \
    uint name(vector<Narrow, 4> unpackedValue) { return name(vector<Wide, 4>(unpackedValue)); }

/// The low byte of each element, the first lowest.
PACK_BYTES(packInt4x8, int, int16_t, unpackedValue)
/// The low byte of each element, the first lowest.
PACK_BYTES(packUint4x8, uint, uint16_t, unpackedValue)
/// The low byte of each element, the first lowest.
PACK_BYTES(pack_s8, int, int16_t, unpackedValue)
/// The low byte of each element, the first lowest.
PACK_BYTES(pack_u8, uint, uint16_t, unpackedValue)
/// Each element clamped to a signed byte, the first lowest.
PACK_BYTES(packInt4x8Clamp, int, int16_t, clamp(unpackedValue, int4(-128), int4(127)))
/// Each element clamped to an unsigned byte, the first lowest.
PACK_BYTES(packUint4x8Clamp, int, int16_t, clamp(unpackedValue, int4(0), int4(255)))
/// Each element clamped to a signed byte, the first lowest.
PACK_BYTES(pack_clamp_s8, int, int16_t, clamp(unpackedValue, int4(-128), int4(127)))
/// Each element clamped to an unsigned byte, the first lowest.
PACK_BYTES(pack_clamp_u8, int, int16_t, clamp(unpackedValue, int4(0), int4(255)))

#define PACK_FLOATS(name, count, ...) \
    uint name(vector<float, count> unpackedValue) { return reinterpret<uint>(__VA_ARGS__); } \
    uint name(vector<half, count> unpackedValue) { return name(vector<float, count>(unpackedValue)); }
#define PACK_NORMALIZED(name, count, Field, lowest, scale) \
    PACK_FLOATS(name, count, vector<Field, count>(round(min(max(unpackedValue, lowest), 1.0) * scale)))

/// Two `half`s, the first lowest.
PACK_FLOATS(packHalf2x16, 2, half2(unpackedValue))
/// Four numbers from 0 to 1 as bytes, the first lowest.
PACK_NORMALIZED(packUnorm4x8, 4, uint8_t, 0.0, 255.0)
/// Four numbers from -1 to 1 as signed bytes, the first lowest.
PACK_NORMALIZED(packSnorm4x8, 4, int8_t, -1.0, 127.0)
/// Two numbers from 0 to 1 as 16-bit integers, the first lowest.
PACK_NORMALIZED(packUnorm2x16, 2, uint16_t, 0.0, 65535.0)
/// Two numbers from -1 to 1 as signed 16-bit integers, the first lowest.
PACK_NORMALIZED(packSnorm2x16, 2, int16_t, -1.0, 32767.0)

#define UNPACK_FLOATS(name, count, ...) \
    vector<float, count> name##ToFloat(uint packedValue) { return __VA_ARGS__; } \
    vector<half, count> name##ToHalf(uint packedValue) { return vector<half, count>(name##ToFloat(packedValue)); }
#define FIELDS(Field, count) vector<float, count>(reinterpret<vector<Field, count>>(packedValue))

/// The inverse of `packHalf2x16`.
UNPACK_FLOATS(unpackHalf2x16, 2, FIELDS(half, 2))
/// The inverse of `packUnorm4x8`.
UNPACK_FLOATS(unpackUnorm4x8, 4, FIELDS(uint8_t, 4) / 255.0)
/// The inverse of `packSnorm4x8`.
UNPACK_FLOATS(unpackSnorm4x8, 4, max(FIELDS(int8_t, 4) / 127.0, -1.0))
/// The inverse of `packUnorm2x16`.
UNPACK_FLOATS(unpackUnorm2x16, 2, FIELDS(uint16_t, 2) / 65535.0)
/// The inverse of `packSnorm2x16`.
UNPACK_FLOATS(unpackSnorm2x16, 2, max(FIELDS(int16_t, 2) / 32767.0, -1.0))

/// `acc` plus the dot product of two sets of four signed bytes.
int dot4add_i8packed(uint x, uint y, int acc) { return acc + dot(unpack_s8s32(x), unpack_s8s32(y)); }
/// `acc` plus the dot product of two sets of four unsigned bytes.
uint dot4add_u8packed(uint x, uint y, uint acc) { return acc + dot(unpack_u8u32(x), unpack_u8u32(y)); }
/// `acc` plus the dot product of two `half2`s.
float dot2add(half2 x, half2 y, float acc) { return acc + float(dot(x, y)); }

/// A colour's channels as bytes, with red and blue exchanged.
int4 D3DCOLORtoUBYTE4(float4 color) { return int4(color.zyxw * 255.001953); }

/// `accum` plus the sums of absolute differences between the non-zero bytes of `reference` and four windows of `source`.
uint4 msad4(uint reference, uint2 source, uint4 accum)
{
    let wanted = int4(unpack_u8u32(reference));
    var result = accum;
    [ForceUnroll] for (int i = 0; i < 4; i++)
    {
        let window = int4(unpack_u8u32(uint(reinterpret<uint64_t>(source) >> (8 * i))));
        result[i] += uint(dot(abs(wanted - window), int4(wanted != 0)));
    }
    return result;
}
