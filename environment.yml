# What building and running Drumlin needs. `./dev` installs it on first use.
name: drumlin
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=16.2
  - cmake=4.4
  - ninja=1
  - ccache=4
  - mold=2
  - pkg-config
  - cli11=2.7
  - cpp-httplib=0.43
  - fast_float=8
  - fmt=12
  - libadbc-driver-manager=1.10
  - libcurl=8
  - libduckdb=1.5.1
  - libiconv=1
  - libpq=18.6
  - libprotobuf=7.35
  - librdkafka=2.14
  - libsqlite=3
  - openssl=3
  - simdjson=4.6
  - snappy=1
  - tomlplusplus=3
  - xxhash=0.8
  - zlib=1
  - zstd=1
  - nlohmann_json=3
