# export POSTGRES_PASSWORD=… PRODUCT=./examples/wiki
# docker compose up --detach
# docker compose exec api masthead token create admin --role admin

x-masthead: &masthead
  build: .
  restart: unless-stopped
  stop_grace_period: 15s
  volumes: ["${PRODUCT:-./examples/blog}:/srv/masthead:ro"]
  environment:
    DATABASE_URL: postgresql://masthead@postgres/masthead
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    REDIS_URL: redis://redis
    MASTHEAD_BASE_URL: ${MASTHEAD_BASE_URL:-http://localhost:8000}
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started

services:
  api:
    <<: *masthead
    command: [serve, --host, 0.0.0.0, --no-tasks]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s

  worker:
    <<: *masthead
    command: [work]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: masthead
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, masthead]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped

volumes:
  postgres:
