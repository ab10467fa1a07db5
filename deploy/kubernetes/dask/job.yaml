apiVersion: batch/v1
kind: Job
metadata:
  name: gramvec-dask-train
spec:
  # The first tries may come before the scheduler and its workers are up.
  backoffLimit: 6
  # A pod that is still saving its checkpoint holds the output, so its successor must wait.
  podReplacementPolicy: Failed
  template:
    metadata:
      labels: {app.kubernetes.io/name: gramvec-dask, app.kubernetes.io/component: client}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      # Time to write a checkpoint.
      terminationGracePeriodSeconds: 120
      # Training never writes over a folder that is being served.
      initContainers:
        - name: train
          image: gramvec
          # One replica for each worker. Without the flag, workers that start late would stay idle.
          args:
            [train, /corpus/text, -o, /models/next, --force, --resume,
             --scheduler, "tcp://gramvec-dask-scheduler:8786", --replicas, "4"]
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: corpus, mountPath: /corpus, readOnly: true}
            - {name: models, mountPath: /models}
            - {name: cache, mountPath: /cache}
            - {name: tmp, mountPath: /tmp}
      containers:
        - name: roll-out
          image: gramvec
          command: [sh, /opt/gramvec/roll-out.sh, /models/next, /models/default]
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: models, mountPath: /models}
      volumes:
        - {name: corpus, persistentVolumeClaim: {claimName: gramvec-corpus}}
        - {name: models, persistentVolumeClaim: {claimName: gramvec-models}}
        - {name: cache, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
