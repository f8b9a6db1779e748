# NATS and two workers. Name your repositories and model in umpire.toml, set WORKER_PASSWORD,
# QUEUE_PASSWORD and AGENT_PASSWORD (each starting with a letter), then:
#   docker compose -f deploy/compose.yaml up --build
name: umpire

services:
  nats:
    image: nats:2.12-alpine
    command: ["-c", "/etc/nats/nats.conf"]
    environment:
      WORKER_PASSWORD: ${WORKER_PASSWORD:?set a password for the workers}
      QUEUE_PASSWORD: ${QUEUE_PASSWORD:?set a password for the merge queue}
      AGENT_PASSWORD: ${AGENT_PASSWORD:?set a password for the agents that report to the radar}
    ports: ["127.0.0.1:4222:4222"]
    volumes:
      - ./nats.conf:/etc/nats/nats.conf:ro
      - ./nats-accounts.conf:/etc/nats/nats-accounts.conf:ro
      - nats:/data
    restart: unless-stopped

  worker:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: ["serve", "--nats", "nats://nats:4222"]
    environment:
      UMPIRE_CONFIG: /etc/umpire/umpire.toml
      NATS_USER: worker
      NATS_PASSWORD: ${WORKER_PASSWORD}
      OPENAI_API_KEY:
      ANTHROPIC_API_KEY:
    volumes:
      - ./umpire.toml:/etc/umpire/umpire.toml:ro
      # Mirrors only; each worker has its own.
      - /var/lib/umpire
    depends_on: [nats]
    deploy:
      replicas: 2
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 35s
    restart: unless-stopped

volumes:
  nats:
