# Neovim, for the tests. It needs an older libtree-sitter than environment.yml has, so scripts/env keeps it apart.
name: slanglens-neovim
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nvim=0.12
