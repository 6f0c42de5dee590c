// Instructions of the IR on any operand type, for the rest of the library to build on.

[__primitive("add")] X __add<X>(X a, X b);
[__primitive("multiply")] X __multiply<X>(X a, X b);
[__primitive("negate")] X __negate<X>(X a);
[__primitive("min")] X __min<X>(X a, X b);
[__primitive("max")] X __max<X>(X a, X b);
[__primitive("and")] X __and<X>(X a, X b);
[__primitive("or")] X __or<X>(X a, X b);
[__primitive("xor")] X __xor<X>(X a, X b);
[__primitive("count_bits")] X __countBits<X>(X a);
[__primitive("leading_zeros")] X __leadingZeros<X>(X a);
[__primitive("reverse_bits")] X __reverseBits<X>(X a);
[__primitive("zero")] X __zero<X>();

[__primitive("atomic_load")] X __atomicLoad<X>(__ref X place);
[__primitive("atomic_add")] X __atomicAdd<X>(__ref X place, X value);
[__primitive("atomic_min")] X __atomicMin<X>(__ref X place, X value);
[__primitive("atomic_max")] X __atomicMax<X>(__ref X place, X value);
[__primitive("atomic_and")] X __atomicAnd<X>(__ref X place, X value);
[__primitive("atomic_or")] X __atomicOr<X>(__ref X place, X value);
[__primitive("atomic_xor")] X __atomicXor<X>(__ref X place, X value);
[__primitive("atomic_exchange")] X __atomicExchange<X>(__ref X place, X value);
[__primitive("atomic_increment")] uint __atomicIncrement(__ref uint place, uint limit);
[__primitive("atomic_compare_exchange")] X __atomicCompareExchange<X>(__ref X place, X expected, X value);
[__primitive("use_once")] void __useOnce<X>(X* element);

[__primitive("thread_index")] uint __threadIndex(uint axis);
[__primitive("block_index")] uint __blockIndex(uint axis);
[__primitive("block_size")] uint __blockSize(uint axis);
[__primitive("grid_size")] uint __gridSize(uint axis);

[__primitive("wave_ballot")] uint __waveBallot(uint mask, bool condition);
[__primitive("wave_shuffle")] X __waveShuffle<X>(uint mask, X value, uint lane);
[__primitive("wave_match")] uint __waveMatchScalar<X>(uint mask, X value);
