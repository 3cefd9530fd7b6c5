# Adds PostgreSQL to compose.yaml: see docs/install.md.
services:
  waitlist:
    environment:
      DATABASE_URL: postgres://waitlist:${POSTGRES_PASSWORD}@postgres/waitlist
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: waitlist
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, using letters and digits only}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that the image runs while it sets up has only a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=waitlist]
      interval: 5s
      retries: 12

volumes:
  postgres:
