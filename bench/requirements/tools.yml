# GNU time, for peak memory, and a Kafka consumer that does nothing but read.
name: drumlin-bench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - kafkacat=1.7
  - time=1
