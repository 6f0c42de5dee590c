slanglens_library(cuda ir platform)
