# A web shop of 360 tasks, which `pnpm start` allocates by default.
name: shop

x-app: &app
  image: example/shop:${TAG:-latest}
  networks: [front, back]

services:
  proxy:
    image: nginx:alpine
    networks: [front]
    ports:
      - "${HTTP_PORT:-80}:8080"
      - "443:8443"
      - "443:8443/udp"
    deploy:
      replicas: 6

  web:
    <<: *app
    ports:
      - 3000 # No published port is given, so it gets one from 30000-32767.
    deploy:
      replicas: 90

  api:
    <<: *app
    ports:
      - target: 4000
        published: 8080
      - "127.0.0.1:9090-9091:9090-9091"
    deploy:
      replicas: 120

  worker:
    <<: *app
    networks: [back, data]
    deploy:
      replicas: 140
      endpoint_mode: dnsrr

  cache:
    image: redis:alpine
    networks: [back]
    deploy:
      replicas: 3

  db:
    image: postgres:alpine
    networks:
      data:
        ipv4_address: 172.28.0.10

networks:
  front: # The next free /24.
  back:
    ipam:
      config:
        - subnet: 172.27.0.0/22
  data:
    ipam:
      config:
        - subnet: 172.28.0.0/16
          ip_range: 172.28.5.0/24
          gateway: 172.28.0.254
