# A collection that changes: one writer on http://localhost:8000, and readers from port 8001.
# docs/deployment.md shows how to index it first.

x-gramvec: &gramvec
  build: ..
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 65s

services:
  writer:
    <<: *gramvec
    command: serve /models/records --writable
    environment:
      GRAMVEC_API_KEY: ${GRAMVEC_WRITE_KEY:?set GRAMVEC_WRITE_KEY to the key for writes}
    ports: ["127.0.0.1:8000:8000"]
    volumes:
      - models:/models
      - cache:/cache

  reader:
    <<: *gramvec
    command: serve /models/records
    environment:
      - GRAMVEC_API_KEY
      - GRAMVEC_WORKERS
    ports: ["127.0.0.1:8001-8016:8000"]
    volumes:
      - models:/models:ro
      - cache:/cache

volumes:
  models: {name: gramvec-models}
  cache: {name: gramvec-cache}
