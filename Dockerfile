# syntax=docker/dockerfile:1

FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo install --locked --path . --root /installed

FROM debian:bookworm-slim
# The certificates are for mail, webhooks and PostgreSQL over TLS, and curl is for the health check.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data --shell /usr/sbin/nologin waitlist \
    && install -d -o waitlist -g waitlist -m 700 /data
COPY --from=build /installed/bin/waitlist /usr/local/bin/

USER waitlist
# Without a volume here, SQLite loses the whole list when the container is replaced.
WORKDIR /data
ENV DATABASE_URL=sqlite:///data/waitlist.db PORT=8080
EXPOSE 8080
HEALTHCHECK CMD curl --fail --silent --output /dev/null "http://127.0.0.1:$PORT/health"
ENTRYPOINT ["waitlist"]
CMD ["serve"]
