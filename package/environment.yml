# What `./dev install` and `./dev package` need beyond the product's own environment.yml.
name: drumlin-package
channels:
  - conda-forge
  - nodefaults
dependencies:
  - patchelf
  - pip
  - python=3.15
