slanglens_library(cli lsp run)
