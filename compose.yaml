# A cluster on one host, to try it out. See docs/cluster.md.
name: bookgist

x-bookgist: &bookgist
  build: .
  restart: unless-stopped
  depends_on:
    temporal: { condition: service_healthy }
    bucket: { condition: service_completed_successfully }
  environment:
    BOOKGIST_STORE: s3://books/library
    BOOKGIST_TEMPORAL: temporal:7233
    BOOKGIST_TOKEN: ${BOOKGIST_TOKEN:?Set it to a long random string}
    AWS_ENDPOINT_URL: http://store:8333
    AWS_ALLOW_HTTP: "true"
    AWS_ACCESS_KEY_ID: bookgist
    AWS_SECRET_ACCESS_KEY: ${STORE_SECRET:?Set it to a long random string}
    OPENAI_BASE_URL:
    OPENAI_API_KEY:
    BOOKGIST_MODEL:

services:
  server:
    <<: *bookgist
    ports: ["127.0.0.1:8347:8347"]

  worker:
    <<: *bookgist
    command: worker --host 0.0.0.0 --port 8347
    stop_grace_period: 615s # calls in flight get 600
    deploy: { replicas: 2 }

  temporal:
    image: temporalio/temporal:1.7.0
    command: server start-dev --headless --ip 0.0.0.0 --db-filename /home/temporal/temporal.db
    restart: unless-stopped
    volumes: ["temporal:/home/temporal"]
    healthcheck:
      test: [CMD, temporal, operator, cluster, health]
      interval: 5s
      retries: 20

  store:
    image: &seaweedfs chrislusf/seaweedfs:4.18
    command: server -dir=/data -s3 -master.telemetry=false -master.volumeSizeLimitMB=1024 -volume.max=0
    restart: unless-stopped
    environment:
      AWS_ACCESS_KEY_ID: bookgist
      AWS_SECRET_ACCESS_KEY: ${STORE_SECRET}
    volumes: ["store:/data"]

  bucket:
    image: *seaweedfs
    depends_on: [store]
    entrypoint: [sh, -c]
    command:
      - >-
        until echo s3.bucket.list | weed shell -master=store:9333 | grep -q books;
        do echo s3.bucket.create -name books | weed shell -master=store:9333; sleep 1; done

volumes:
  store:
  temporal:
