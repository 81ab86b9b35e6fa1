# The first start takes a few steps, since Laneway listens on a container's address only once a token
# exists or sign-in is set. docs/install.md has them.
name: laneway

services:
  laneway:
    build: .
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      LANEWAY_DATABASE_URL: postgresql://laneway@postgres:5432/laneway
      # Apart from the URL, a password needs no escaping.
      PGPASSWORD: ${LANEWAY_DATABASE_PASSWORD:?set it in .env}
    env_file:
      - path: config/laneway.env
        required: false
    volumes:
      - ./config:/etc/laneway:ro
    ports:
      # Laneway speaks plain HTTP, so others should reach it through a proxy.
      - 127.0.0.1:8420:8420
    restart: unless-stopped
    stop_grace_period: 30s
    init: true
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

  postgres:
    image: postgres:17-bookworm
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      LANEWAY_DATABASE_PASSWORD: ${LANEWAY_DATABASE_PASSWORD:?set it in .env}
    # Statements hold people's text, so none is logged.
    command: postgres -c shared_buffers=256MB -c random_page_cost=1.1 -c log_min_error_statement=panic
    volumes:
      - database:/var/lib/postgresql/data
      - ./deploy/create-database.sql:/docker-entrypoint-initdb.d/create-database.sql:ro
    healthcheck:
      # While the image creates the database, its server answers only on the Unix socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
      interval: 5s
      start_period: 1m
    restart: unless-stopped
    stop_grace_period: 1m
    shm_size: 256mb

volumes:
  database:
