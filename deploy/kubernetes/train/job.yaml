apiVersion: batch/v1
kind: Job
metadata:
  name: gramvec-train
spec:
  backoffLimit: 2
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
      containers:
        - name: train
          image: gramvec
          args: [train, /corpus/text, -o, /models/default, --force, --resume]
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
      volumes:
        - {name: corpus, persistentVolumeClaim: {claimName: gramvec-corpus}}
        - {name: models, persistentVolumeClaim: {claimName: gramvec-models}}
        - {name: cache, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
