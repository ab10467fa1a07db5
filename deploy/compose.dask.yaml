# Trains on a Dask scheduler and its workers, into the volume that compose.yaml serves from:
#   CORPUS=/path/to/text docker compose -f deploy/compose.dask.yaml run --build --rm dask-train

x-gramvec: &gramvec
  build: ..
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  healthcheck: {disable: true}
  # Dask runs code for whoever can reach it, so it has a network of its own and publishes no port.
  networks: [dask]

x-corpus: &corpus
  {type: bind, source: "${CORPUS:-./corpus}", target: /corpus, read_only: true}

services:
  dask-scheduler:
    <<: *gramvec
    entrypoint: [dask]
    command: scheduler --port 8786 --no-dashboard --dashboard-address 127.0.0.1:0
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8786))"]
      interval: 5s
      start_period: 60s

  dask-worker:
    <<: *gramvec
    entrypoint: [dask]
    # Left to itself, Dask gives a worker one core's share of the machine's memory.
    command: >-
      worker tcp://dask-scheduler:8786 --nthreads 1 --no-dashboard --dashboard-address 127.0.0.1:0
      --memory-limit ${DASK_MEMORY:-4GiB}
    depends_on:
      dask-scheduler: {condition: service_healthy}
    deploy:
      replicas: ${DASK_WORKERS:-2}
    restart: on-failure
    volumes: [*corpus, "cache:/cache"]

  dask-train:
    <<: *gramvec
    command: >-
      train /corpus -o /models/default --force --scheduler tcp://dask-scheduler:8786
      --replicas ${DASK_WORKERS:-2} ${TRAIN_FLAGS:-}
    depends_on: [dask-worker]
    stop_grace_period: 2m
    volumes: [*corpus, "models:/models", "cache:/cache"]

networks:
  dask: {}

volumes:
  models: {name: gramvec-models}
  cache: {name: gramvec-cache}
