apiVersion: batch/v1
kind: Job
metadata:
  name: gramvec-train
spec:
  backoffLimit: 2
  # A pod that is still saving its checkpoint holds the output, so its successor must wait.
  podReplacementPolicy: Failed
  template:
    metadata:
      labels: {app.kubernetes.io/name: gramvec-train}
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
          args: [train, /corpus/text, -o, /models/next, --force, --resume]
          resources:
            requests: {cpu: "4", memory: 4Gi}
            limits: {cpu: "4", memory: 4Gi}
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
