# Two replicas on PostgreSQL, behind Caddy, which gets the certificate. See docs/server.md.
name: waypost

services:
  proxy:
    image: caddy:2
    restart: unless-stopped
    configs: [{source: caddy, target: /etc/caddy/Caddyfile}]
    ports: ["80:80", "443:443"]
    volumes: ["certificates:/data"]
    networks: [front]

  server:
    build: .
    restart: unless-stopped
    # No port is published, so only the proxy can reach it.
    command: ["--proxy", "*"]
    environment:
      WAYPOST_DATABASE_URL: postgresql://waypost@database/waypost
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
      WAYPOST_METRICS_TOKEN: ${WAYPOST_METRICS_TOKEN:-}
      WAYPOST_SERVER_SECRET: ${WAYPOST_SERVER_SECRET:-}
    deploy: {replicas: 2}
    depends_on:
      database: {condition: service_healthy}
    healthcheck:
      test: ["CMD", "python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:7420/health')"]
      interval: 15s
      start_period: 20s
    networks: [front, back]

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: waypost
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "waypost"]
      interval: 5s
      retries: 12
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [back]

configs:
  caddy:
    content: |
      ${WAYPOST_HOST:?give the server's host name} {
        reverse_proxy {
          dynamic a server 7420
          lb_try_duration 5s
        }
      }

networks:
  front:
  back: {internal: true}

volumes:
  certificates:
  database:
