# Three Ironfang replicas behind nginx, on PostgreSQL and SeaweedFS. docs/install.md has the steps.
name: ironfang

x-replica: &replica
  build:
    context: ..
    args:
      SOURCE_COMMIT: ${SOURCE_COMMIT:-}
  environment:
    IRONFANG_PUBLIC_URL: ${PUBLIC_URL:-http://localhost:8080}
    IRONFANG_RIG_HTTP_URL: ${RIG_HTTP_URL:-http://127.0.0.1:8081}
    IRONFANG_RIG_SMTP_SERVER: ${RIG_SMTP_SERVER:-127.0.0.1:2525}
    # Docker's own ranges. No replica's port is published, so callers come only through nginx.
    IRONFANG_TRUSTED_PROXY: 172.16.0.0/12,192.168.0.0/16
    IRONFANG_DATABASE_URL: postgres://ironfang:${DATABASE_PASSWORD:?see docs/install.md}@postgres/ironfang
    IRONFANG_MASTER_KEY_FILE: /run/secrets/master_key
    IRONFANG_BLOB_URL: s3://ironfang
    AWS_ENDPOINT_URL: http://seaweedfs:8333
    AWS_ACCESS_KEY_ID: ironfang
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?see docs/install.md}
  secrets: [master_key]
  # Lets Chromium make its sandbox. The server is not root, and cannot gain the capability itself.
  cap_add: [SYS_ADMIN]
  security_opt: ["no-new-privileges:true"]
  shm_size: 1gb
  stop_grace_period: 35s
  restart: unless-stopped
  depends_on:
    postgres: { condition: service_healthy }
    seaweedfs: { condition: service_healthy }

services:
  replica1: *replica
  replica2: *replica
  replica3: *replica

  nginx:
    image: nginx:1.28
    volumes: ["./nginx.conf:/etc/nginx/nginx.conf:ro"]
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:8081:8081", "127.0.0.1:2525:2525"]
    restart: unless-stopped
    # nginx looks the replicas' addresses up only as it starts.
    depends_on:
      replica1: &ready { condition: service_healthy, restart: true }
      replica2: *ready
      replica3: *ready

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: ironfang
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?see docs/install.md}
    volumes: ["database:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=ironfang]
      interval: 2s
      retries: 30

  seaweedfs:
    image: chrislusf/seaweedfs:4.18
    # Only the S3 port asks for a key, so the others stay inside the container.
    command:
      - server
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.peers=none
      - -master.telemetry=false
      - -master.volumePreallocate=false
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: ironfang
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?see docs/install.md}
    volumes: ["files:/data"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 2s
      retries: 30

secrets:
  master_key:
    environment: MASTER_KEY

volumes:
  database:
  files:
