apiVersion: apps/v1
kind: Deployment
metadata:
  name: gramvec-dask-worker
spec:
  replicas: 4
  selector:
    matchLabels: {app.kubernetes.io/name: gramvec-dask, app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: gramvec-dask, app.kubernetes.io/component: worker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: gramvec
          command: [dask]
          # Left to itself, Dask divides the pod's memory by the node's cores.
          args:
            [worker, "tcp://gramvec-dask-scheduler:8786", --nthreads, "1", --memory-limit, 4GiB,
             --no-dashboard, --dashboard-address, "127.0.0.1:0"]
          resources:
            requests: {cpu: "1", memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # Only the job writes the model and its checkpoints.
          volumeMounts:
            - {name: corpus, mountPath: /corpus, readOnly: true}
            - {name: cache, mountPath: /cache}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: corpus, persistentVolumeClaim: {claimName: gramvec-corpus}}
        - {name: cache, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
