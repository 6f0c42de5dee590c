# Everything that the build, the tests and the linters need. scripts/env creates it.
name: slanglens
channels:
  - conda-forge
dependencies:
  # Toolchain
  - gxx=15
  - cmake=4
  - ninja
  - ccache
  - pkg-config
  # Libraries
  - libtree-sitter=0.26
  - tree-sitter-cli=0.26
  - nlohmann_json
  - doctest
  - cli11
  - unordered_dense
  - tomlplusplus
  - cuda-version=13.0
  - cuda-nvrtc-dev
  - cuda-driver-dev
  - cuda-cudart-dev
  - cuda-crt-dev_linux-64
  # Editor extension and its tests
  - nodejs=22
  - code-server
  # Test scripts and linters
  - python=3.12
  - numpy
  - pytest
  - ruff
  - mypy
  - clang-format=22
  - clang-tools=22
  - clang-22 # the built-in headers that clang-tidy needs
