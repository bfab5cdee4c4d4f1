# Programs with which users install, complete and deploy Drumlin.
name: drumlin-users
channels:
  - conda-forge
  - nodefaults
dependencies:
  - docker-compose=5
  - fish=4
  - pipx=1
  - python=3.15
  - zsh=5
