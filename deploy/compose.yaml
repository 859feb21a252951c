# kfc with PostgreSQL and Redis; see docs/guides/deploying.md.
name: kfc

x-kfc: &kfc
  image: ${KFC_IMAGE:-localhost/kfc}
  read_only: true
  tmpfs: ["/tmp:size=1g,mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [default, stores]
  environment:
    # The passwords go into URLs as they are.
    KF_DATABASE_URL: postgres://kfc:${POSTGRES_PASSWORD:?make one with openssl rand -hex 24}@postgres/kfc
    KF_REDIS_URL: redis://:${REDIS_PASSWORD:?make one with openssl rand -hex 24}@redis
    # One for each tenant in access.yaml.
    KF_KEY_DEFAULT: ${KF_KEY_DEFAULT:?make one with openssl rand -base64 32}
    # These are passed on if they are set.
    KF_BASE_URL:
    KF_API_KEY:
    KF_MODEL:

x-store: &store
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  networks: [stores]

services:
  kfc:
    <<: *kfc
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [serve, --listen, "0.0.0.0:8750", --access, /etc/kfc/access.yaml, --grace, "300"]
    stop_grace_period: 310s
    restart: unless-stopped
    ports: ["127.0.0.1:${KFC_PORT:-8750}:8750"]
    mem_limit: ${KFC_MEMORY:-4g}
    volumes:
      - ./access.yaml:/etc/kfc/access.yaml:ro
      - keys:/etc/kfc/keys:ro
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8750/readyz').then(reply => process.exit(reply.ok ? 0 : 1))"]
      interval: 10s
      timeout: 5s
      start_period: 30s

  # `docker compose run --rm admin ...` is `kfc admin ...`. It alone can write the keys.
  admin:
    <<: *kfc
    profiles: [admin]
    entrypoint: [kfc, admin]
    command: [--help]
    volumes:
      - ./access.yaml:/etc/kfc/access.yaml:ro
      - keys:/etc/kfc/keys

  postgres:
    <<: *store
    image: docker.io/library/postgres:18
    environment:
      POSTGRES_USER: kfc
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 24}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, since the server that creates the database answers on the socket.
      test: [CMD, pg_isready, --quiet, --host, 127.0.0.1, --username, kfc]
      interval: 5s
      timeout: 5s
      start_period: 60s

  redis:
    <<: *store
    image: docker.io/library/redis:8
    command: [redis-server, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:?make one with openssl rand -hex 24}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?make one with openssl rand -hex 24}
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -qx PONG"]
      interval: 5s
      timeout: 5s
      start_period: 30s

networks:
  stores: {internal: true}

volumes:
  keys:
  postgres:
  redis:
