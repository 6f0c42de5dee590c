slanglens_library(ide workspace run)
