# What tests and linters need beyond the product's own environment.yml.
name: drumlin-tools
channels:
  - conda-forge
  - nodefaults
dependencies:
  - biome=2.4
  - clang-22=22.1
  - clang-tools=22.1
  - nodejs=26
  - pip
  - postgresql=18.6
  - python=3.14
  - ruff=0.16
  - shellcheck=0.11
  - typescript=5.9
