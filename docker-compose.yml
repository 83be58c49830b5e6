# Needs POSTGRES_PASSWORD and ASSAYD_ADMIN_KEY, in the environment or in a file named .env.
x-database: &database
  ASSAYD_DATABASE_URL: postgresql://assayd@database/assayd
  # Apart from the URL, so that the password may hold any character.
  PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}

x-assayd: &assayd
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    database:
      condition: service_healthy

services:
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: assayd
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the image's first-time set-up does not listen on.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "assayd"]
      interval: 2s
      retries: 30

  api:
    <<: *assayd
    command: ["serve", "--workers", "0"]
    environment:
      <<: *database
      ASSAYD_ADMIN_KEY: ${ASSAYD_ADMIN_KEY:?choose a long random key for the administrator}
    ports:
      - "${ASSAYD_PUBLISH:-127.0.0.1:8000}:8000"

  worker:
    <<: *assayd
    command: ["worker", "--workers", "${ASSAYD_WORKERS:-2}"]
    environment: *database
    healthcheck:
      disable: true # a worker serves no HTTP

volumes:
  database:
