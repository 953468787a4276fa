x-app: &app
  build:
    context: .
    args: [TORCH_INDEX, HTTP_PROXY, HTTPS_PROXY, NO_PROXY]
  restart: unless-stopped
  init: true
  environment:
    DATABASE_URL: postgres://cdp:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/cdp
    REDIS_URL: redis://redis:6379/0
    CDP_SECRET_KEY: ${CDP_SECRET_KEY:-}
    CDP_PUBLIC_URL: ${CDP_PUBLIC_URL:-}
    CDP_TRUST_FORWARDED_FOR: ${CDP_TRUST_FORWARDED_FOR:-}
    CDP_SMTP_URL: ${CDP_SMTP_URL:-}
    CDP_EMAIL_FROM: ${CDP_EMAIL_FROM:-}
    CDP_EMBEDDING_MODEL: ${CDP_EMBEDDING_MODEL:-}
    CDP_LOCAL_MODEL: ${CDP_LOCAL_MODEL:-}
    CDP_TURN_SECONDS: ${CDP_TURN_SECONDS:-}
    CDP_LOG_FORMAT: ${CDP_LOG_FORMAT:-}
    OPENAI_API_KEY: ${OPENAI_API_KEY:-}
    OPENAI_BASE_URL: ${OPENAI_BASE_URL:-}
    HF_ENDPOINT: ${HF_ENDPOINT:-https://huggingface.co}
    HTTP_PROXY: ${HTTP_PROXY:-${http_proxy:-}}
    HTTPS_PROXY: ${HTTPS_PROXY:-${https_proxy:-}}
    # The health check and a model server on the host must not go through the proxy.
    NO_PROXY: localhost,127.0.0.1,host.docker.internal,${NO_PROXY:-${no_proxy:-}}
    # The image's certificates, or the bundle that is mounted below.
    SSL_CERT_FILE: /etc/ssl/certs/ca-certificates.crt${CDP_CA_BUNDLE:+.own}
  extra_hosts:
    - host.docker.internal:host-gateway
  volumes:
    # Holds the secret key, which the web server and the workers must share.
    - data:/data
    # Downloaded once, for whichever worker holds the local model.
    - models:/models
    - ${CDP_CA_BUNDLE:-/dev/null}:/etc/ssl/certs/ca-certificates.crt.own:ro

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
      # Creating the database, or recovering it after a crash, can take minutes on a slow disk.
      start_period: 5m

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
