# syntax=docker/dockerfile:1

ARG BASE=debian:trixie-slim

FROM rust:1-trixie AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /installed

# `--build-context binary=FOLDER` takes the `waitlist` in that folder, and skips the build above.
FROM scratch AS binary
COPY --from=build /installed/bin/waitlist /

FROM $BASE
# The certificates are for mail, webhooks and PostgreSQL over TLS, and curl is for the health check.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data --shell /usr/sbin/nologin waitlist \
    && install -d -o waitlist -g waitlist -m 700 /data
COPY --from=binary /waitlist /usr/local/bin/

USER waitlist
# A public server starts only with a volume here. There is no VOLUME line, since the anonymous
# volume that it makes would pass that check, and the next container would get an empty one.
WORKDIR /data
ENV DATABASE_URL=sqlite:///data/waitlist.db PORT=8080
EXPOSE 8080
# With its own certificate, the server speaks plain http on port 80.
HEALTHCHECK CMD curl --fail --silent --output /dev/null "http://127.0.0.1:$PORT/health" \
    || curl --fail --silent --output /dev/null http://127.0.0.1/health
ENTRYPOINT ["waitlist"]
CMD ["serve"]
