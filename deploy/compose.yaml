# Trains a model, then serves it on http://localhost:8000:
#   CORPUS=/path/to/text docker compose -f deploy/compose.yaml up --build

x-gramvec: &gramvec
  build: ..
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  train:
    <<: *gramvec
    command: train /corpus -o /models/default --force ${TRAIN_FLAGS:-}
    healthcheck: {disable: true}
    # Time to write a checkpoint.
    stop_grace_period: 2m
    volumes:
      - {type: bind, source: "${CORPUS:-./corpus}", target: /corpus, read_only: true}
      - models:/models
      - cache:/cache

  serve:
    <<: *gramvec
    command: serve /models/default
    depends_on:
      train: {condition: service_completed_successfully}
    environment:
      - GRAMVEC_API_KEY
      - GRAMVEC_WORKERS
    ports: ["127.0.0.1:8000:8000"]
    restart: unless-stopped
    stop_grace_period: 65s
    volumes:
      # A model is replaced by renaming its folder, which only a mount of its parent can see.
      - models:/models:ro
      - cache:/cache

volumes:
  models: {name: gramvec-models}
  cache: {name: gramvec-cache}
