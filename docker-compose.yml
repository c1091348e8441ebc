# docker compose up --detach --wait
# docker compose exec essaylens essaylens keys create --tenant default    # prints the first key
services:
  essaylens:
    build: .
    environment:
      DATABASE_URL: postgres://essaylens@postgres/essaylens
      # Outside the URL, where any character may be in it.
      PGPASSWORD: ${POSTGRES_PASSWORD:-essaylens}
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      postgres:
        condition: service_healthy
    stop_grace_period: 30s
    restart: unless-stopped

  # Only the service can reach it. Terse errors keep essays out of its log.
  postgres:
    image: postgres:17
    command: ["postgres", "-c", "log_error_verbosity=terse"]
    environment:
      POSTGRES_USER: essaylens
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-essaylens}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "essaylens"]
      interval: 3s
      retries: 20
    restart: unless-stopped

volumes:
  database:
