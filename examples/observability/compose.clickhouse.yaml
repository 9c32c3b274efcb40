# Keeps the data in PostgreSQL and ClickHouse in place of the data folder. Give it after compose.yaml.
x-addresses: &addresses
  SPANWHEEL_DATABASE_URL: postgres://spanwheel:${DATABASE_PASSWORD:?choose one of letters and digits}@postgres/spanwheel
  SPANWHEEL_CLICKHOUSE_URL: http://spanwheel:${DATABASE_PASSWORD}@clickhouse:8123/spanwheel

services:
  spanwheel:
    environment: *addresses
    depends_on:
      postgres: { condition: service_healthy }
      clickhouse: { condition: service_healthy }

  keys:
    environment: *addresses

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: spanwheel
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    # Over TCP, because the server that sets the image up listens only on its socket.
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, spanwheel]
      interval: 3s
      start_period: 60s
    volumes: ["postgres:/var/lib/postgresql/data"]

  clickhouse:
    image: clickhouse/clickhouse-server:26.7
    restart: unless-stopped
    environment:
      CLICKHOUSE_DB: spanwheel
      CLICKHOUSE_USER: spanwheel
      CLICKHOUSE_PASSWORD: ${DATABASE_PASSWORD}
    # By its name, because the server that sets the image up listens only on loopback.
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://clickhouse:8123/ping"]
      interval: 3s
      start_period: 60s
    volumes: ["clickhouse:/var/lib/clickhouse"]

volumes:
  postgres:
  clickhouse:
