slanglens_library(syntax base)
