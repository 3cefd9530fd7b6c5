# SQLite on a volume, behind Caddy. Settings go in .env beside this file: see docs/install.md.
name: waitlist

services:
  waitlist:
    # A release's image, if .env names one. `up --build` builds this checkout instead.
    image: ${WAITLIST_IMAGE:-waitlist}
    build: ..
    restart: unless-stopped
    # The server gives work under way 8 seconds, a last backup 30, and the database 8 to close.
    stop_grace_period: 50s
    env_file: .env
    environment:
      WAITLIST_BASE_URL: https://${WAITLIST_HOST:?set it in .env, for example waitlist.example.com}
      # No port is published, so only the containers of this project can connect.
      TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,fc00::/7
    volumes:
      - data:/data
      # On disk, because an import keeps its file here.
      - /tmp
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # The server logs every request, and Docker's default driver keeps it all.
    logging:
      driver: local

  caddy:
    image: caddy:2
    restart: unless-stopped
    depends_on: [waitlist]
    ports: ["80:80", "443:443", "443:443/udp"]
    environment:
      WAITLIST_HOST: ${WAITLIST_HOST}
      WAITLIST_UPSTREAM: waitlist:8080
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

# Without IPv6 here, Docker relays every IPv6 visitor from one address, and they share a rate limit.
networks:
  default:
    enable_ipv6: true

volumes:
  data:
  certificates:
