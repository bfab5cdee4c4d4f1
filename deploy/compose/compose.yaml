# A CRM's Postgres, through Debezium and Kafka, into ClickHouse. docs/install.md says how to run it.
name: drumlin

services:
  postgres:
    image: postgres:18
    command: ["postgres", "-c", "wal_level=logical"]
    environment:
      POSTGRES_DB: crm
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?set it to any secret}
    volumes:
      - postgres:/var/lib/postgresql
      - ./crm.sql:/docker-entrypoint-initdb.d/1-crm.sql:ro
      - ./state.sql:/docker-entrypoint-initdb.d/2-state.sql:ro
    healthcheck:
      # Over TCP, which is closed while the scripts above run.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1"]
      interval: 3s
      retries: 40

  kafka:
    image: apache/kafka:4.3.2
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      test: ["CMD", "/opt/kafka/bin/kafka-topics.sh", "--bootstrap-server", "kafka:9092", "--list"]
      interval: 10s
      retries: 20

  debezium:
    image: quay.io/debezium/connect:3.7
    depends_on:
      kafka: { condition: service_healthy }
      postgres: { condition: service_healthy }
    environment:
      BOOTSTRAP_SERVERS: kafka:9092
      GROUP_ID: debezium
      CONFIG_STORAGE_TOPIC: debezium-configs
      OFFSET_STORAGE_TOPIC: debezium-offsets
      STATUS_STORAGE_TOPIC: debezium-statuses
      CONNECT_CONFIG_PROVIDERS: env
      CONNECT_CONFIG_PROVIDERS_ENV_CLASS: org.apache.kafka.common.config.provider.EnvVarConfigProvider
      DATABASE_PASSWORD: ${DATABASE_PASSWORD}
    healthcheck:
      test: ["CMD", "curl", "--fail", "--silent", "http://debezium:8083/health"]
      interval: 5s
      retries: 40

  # Gives Debezium its connector, and ends.
  connector:
    image: quay.io/debezium/connect:3.7
    depends_on:
      debezium: { condition: service_healthy }
    volumes:
      - ./connector.json:/connector.json:ro
    entrypoint: >-
      curl --fail-with-body --silent --request PUT --header 'Content-Type: application/json'
      --data @/connector.json http://debezium:8083/connectors/crm/config

  clickhouse:
    image: clickhouse/clickhouse-server:26.7
    environment:
      CLICKHOUSE_DB: raw
      CLICKHOUSE_USER: drumlin
      CLICKHOUSE_PASSWORD: ${DATABASE_PASSWORD}
    volumes:
      - clickhouse:/var/lib/clickhouse
    healthcheck:
      test: ["CMD", "wget", "--quiet", "--spider", "http://clickhouse:8123/ping"]
      interval: 3s
      retries: 40

  drumlin:
    build: ../..
    depends_on:
      clickhouse: { condition: service_healthy }
      connector: { condition: service_completed_successfully }
    environment:
      DATABASE_PASSWORD: ${DATABASE_PASSWORD}
      DRUMLIN_ENV: prod
      DRUMLIN_TOKEN: ${DRUMLIN_TOKEN:?make one with openssl rand -hex 32}
    volumes:
      - ./drumlin.toml:/project/drumlin.toml:ro
    ports:
      - 127.0.0.1:8642:8642
    restart: unless-stopped
    stop_grace_period: 40s

volumes:
  clickhouse:
  kafka:
  postgres:
