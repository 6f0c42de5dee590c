// The argument types of the kernels that `slanglens emit` generates, for host and device code. This header includes
// nothing, and compiles under NVRTC, nvcc and any C++11 compiler. Include it before the generated source.

#ifndef SLANGLENS_CUDA_H
#define SLANGLENS_CUDA_H

#ifdef __CUDACC__
#define SLANGLENS_HOST_DEVICE __host__ __device__
#else
#define SLANGLENS_HOST_DEVICE
#endif

namespace slanglens {

/// Adjacent elements that it does not own: a `StructuredBuffer<T>`, or with `unsigned char` a `ByteAddressBuffer`.
template <class T>
struct Span {
    T* data;
    unsigned long long count;

    SLANGLENS_HOST_DEVICE unsigned long long size() const { return count; }
    SLANGLENS_HOST_DEVICE bool empty() const { return count == 0; }
    SLANGLENS_HOST_DEVICE T* begin() const { return data; }
    SLANGLENS_HOST_DEVICE T* end() const { return data + count; }
    SLANGLENS_HOST_DEVICE T& operator[](unsigned long long index) const { return data[index]; }

    /// As much of that part as there is.
    SLANGLENS_HOST_DEVICE Span subspan(unsigned long long offset, unsigned long long length = ~0ULL) const {
        const unsigned long long start = offset < count ? offset : count;
        return Span{data + start, length < count - start ? length : count - start};
    }
};

/// Strided elements that it does not own: a `TensorView<T>`. Indices are not checked.
template <class T>
struct TensorView {
    static constexpr unsigned maxRank = 5;

    T* data;
    /// In bytes. Both are 0 past the rank.
    long long strides[maxRank];
    unsigned sizes[maxRank];
    unsigned rank;

    /// A tensor in C order.
    template <class... Sizes>
    SLANGLENS_HOST_DEVICE static TensorView contiguous(T* data, Sizes... sizes) {
        static_assert(sizeof...(Sizes) >= 1 && sizeof...(Sizes) <= maxRank, "a tensor has one to five dimensions");
        TensorView view{data, {}, {static_cast<unsigned>(sizes)...}, sizeof...(Sizes)};
        long long stride = sizeof(T);
        for (unsigned dimension = view.rank; dimension-- > 0; stride *= view.sizes[dimension])
            view.strides[dimension] = stride;
        return view;
    }

    SLANGLENS_HOST_DEVICE unsigned size(unsigned dimension) const { return dimension < rank ? sizes[dimension] : 0; }
    SLANGLENS_HOST_DEVICE long long stride(unsigned dimension) const {
        return dimension < rank ? strides[dimension] : 0;
    }

    template <class... Indices>
    SLANGLENS_HOST_DEVICE T& operator()(Indices... indices) const {
        static_assert(sizeof...(Indices) >= 1 && sizeof...(Indices) <= maxRank, "a tensor takes one to five indices");
        const long long at[] = {static_cast<long long>(indices)...};
        long long offset = 0;
        for (unsigned dimension = 0; dimension < sizeof...(Indices); ++dimension)
            offset += at[dimension] * strides[dimension];
        return *(T*)((const char*)data + offset);
    }

    /// The same elements, with two dimensions exchanged.
    SLANGLENS_HOST_DEVICE TensorView transpose(unsigned a, unsigned b) const {
        TensorView view = *this;
        view.sizes[a] = sizes[b];
        view.sizes[b] = sizes[a];
        view.strides[a] = strides[b];
        view.strides[b] = strides[a];
        return view;
    }

    /// For a `TensorView<float3>` and the like. The last dimension must hold exactly the vector's elements, adjacent,
    /// and the data must be aligned as the vector is. That dimension still counts in the rank, but takes no index.
    template <class Vector>
    SLANGLENS_HOST_DEVICE TensorView<Vector> asVectors() const {
        TensorView<Vector> view{(Vector*)data, {}, {}, rank};
        for (unsigned dimension = 0; dimension < rank; ++dimension) {
            view.sizes[dimension] = sizes[dimension];
            view.strides[dimension] = strides[dimension];
        }
        return view;
    }
};

} // namespace slanglens

#undef SLANGLENS_HOST_DEVICE

#endif
