# Two replicas on one PostgreSQL, at this machine's ports 8001 and 8002, for a proxy with TLS. See docs/deploying.md.
name: gainwood

x-replica: &replica
  build: ..
  restart: unless-stopped
  stop_grace_period: 40s
  environment:
    GAINWOOD_DATABASE_URL: postgresql://gainwood@database/gainwood
    PGPASSWORD: ${POSTGRES_PASSWORD:?set a password for the database}
    GAINWOOD_API_KEYS: ${GAINWOOD_API_KEYS:?set at least one key}
    GAINWOOD_READ_KEYS: ${GAINWOOD_READ_KEYS:-}
  depends_on:
    database:
      condition: service_healthy

services:
  replica-1:
    <<: *replica
    ports: ["127.0.0.1:8001:8000"]

  replica-2:
    <<: *replica
    ports: ["127.0.0.1:8002:8000"]

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: gainwood
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set a password for the database}
    volumes: ["trees:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=gainwood"]
      interval: 2s
      retries: 30

volumes:
  trees:
