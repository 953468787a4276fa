x-app: &app
  build: .
  restart: unless-stopped
  init: true
  environment:
    DATABASE_URL: postgres://cdp:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/cdp
    REDIS_URL: redis://redis:6379/0
    CDP_PUBLIC_URL: ${CDP_PUBLIC_URL:-}
    CDP_TRUST_FORWARDED_FOR: ${CDP_TRUST_FORWARDED_FOR:-}
    CDP_SMTP_URL: ${CDP_SMTP_URL:-}
    CDP_EMAIL_FROM: ${CDP_EMAIL_FROM:-}
    CDP_EMBEDDING_MODEL: ${CDP_EMBEDDING_MODEL:-}
    CDP_DRAFTING_MODEL: ${CDP_DRAFTING_MODEL:-}
    CDP_TURN_SECONDS: ${CDP_TURN_SECONDS:-}
    CDP_LOG_FORMAT: ${CDP_LOG_FORMAT:-}
    OPENAI_API_KEY: ${OPENAI_API_KEY:-}
    OPENAI_BASE_URL: ${OPENAI_BASE_URL:-}
  volumes:
    # Holds the secret key, which the web server and the workers must share.
    - data:/data
    - models:/models

services:
  web:
    <<: *app
    command: [cdp, serve, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:8000:8000
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      timeout: 15s
      start_period: 60s

  worker:
    <<: *app
    command: [cdp, worker]
    deploy:
      replicas: 2
    stop_grace_period: 20s
    depends_on:
      # The web server migrates the database before it turns healthy.
      web: {condition: service_healthy}
    healthcheck:
      test: [CMD, cdp, worker, --check]
      interval: 30s
      timeout: 15s
      start_period: 30s

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: cdp
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, cdp]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    # Redis only wakes workers, so it keeps nothing.
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  models:
  postgres:
