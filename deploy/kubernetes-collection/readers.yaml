apiVersion: apps/v1
kind: Deployment
metadata:
  name: gramvec
spec:
  template:
    metadata:
      labels: {gramvec/collection: records}
    spec:
      # Writes delete old segments. On NFS that crashes the readers on other nodes.
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {gramvec/collection: records}
      initContainers:
        - name: wait-for-model
          command: [sh, -c, "until [ -e /models/records/manifest.json ]; do sleep 2; done"]
      containers:
        - name: serve
          args: [serve, /models/records]
