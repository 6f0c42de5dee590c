slanglens_library(cpu ir platform Threads::Threads)

# A register holds values of several types in turn, and no kernel can see errno or a floating-point trap.
target_compile_options(cpu PRIVATE -fno-strict-aliasing -fno-math-errno -fno-trapping-math -ffp-contract=off)
