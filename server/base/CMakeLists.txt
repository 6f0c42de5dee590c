slanglens_library(base unordered_dense::unordered_dense Threads::Threads)
