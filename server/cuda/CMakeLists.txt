slanglens_library(cuda ir)
