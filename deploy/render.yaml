# A Blueprint for Render, with SQLite on a disk. Copy it beside the Dockerfile: see docs/install.md.
services:
  - type: web
    name: waitlist
    runtime: docker
    # The free plan has no disk, and sleeps.
    plan: starter
    # With /ready, a full disk would take the only instance off the network, console and all.
    healthCheckPath: /health
    # The server does not start without this, since every deploy would lose the whole list.
    disk:
      name: data
      mountPath: /data
      sizeGB: 1
    envVars:
      # Render asks for it: https:// and the service's name.
      - key: WAITLIST_BASE_URL
        sync: false
      # Only Render's proxies can connect, and they are behind Cloudflare.
      - key: TRUSTED_PROXIES
        value: 10.0.0.0/8,127.0.0.1/32
      - key: CLIENT_IP_HEADER
        value: CF-Connecting-IP
