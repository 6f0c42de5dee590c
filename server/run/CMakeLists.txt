set(ZLIB_USE_STATIC_LIBS ON)
find_package(ZLIB REQUIRED)
slanglens_library(run workspace lower autodiff cpu cuda nlohmann_json::nlohmann_json ZLIB::ZLIB)

# Generated values must be the same everywhere. Nothing looks at errno or at a floating-point trap, which would keep the
# loops over tensors from being vectorized.
target_compile_options(run PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math)
