apiVersion: apps/v1
kind: Deployment
metadata:
  name: gramvec-writer
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: gramvec-writer}
  strategy: {type: Recreate}
  template:
    metadata:
      labels: {app.kubernetes.io/name: gramvec-writer, gramvec/collection: records}
    spec:
      automountServiceAccountToken: false
      # Otherwise the Service named gramvec would set GRAMVEC_PORT to a URL.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      # The pause in preStop, and then GRAMVEC_MAX_SECONDS for requests in flight.
      terminationGracePeriodSeconds: 70
      # Writes delete old segments. On NFS that crashes the readers on other nodes.
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {gramvec/collection: records}
      initContainers:
        - name: wait-for-collection
          image: gramvec
          command: [sh, -c, "until [ -e /models/records/manifest.json ]; do sleep 2; done"]
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: models, mountPath: /models, readOnly: true}
      containers:
        - name: serve
          image: gramvec
          args: [serve, /models/records, --writable]
          env:
            - name: GRAMVEC_API_KEY
              valueFrom:
                secretKeyRef: {name: gramvec, key: write-key}
          ports:
            - {name: http, containerPort: 8000}
          # A new pod compiles its code, and checks every byte of the collection, before it is ready.
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            # Requests keep arriving until every node has heard that this pod is leaving.
            preStop:
              exec: {command: [sleep, "5"]}
          # Mapped files count as the pod's memory, and a merge holds the old and the new for a moment.
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: models, mountPath: /models}
            - {name: cache, mountPath: /cache}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: models, persistentVolumeClaim: {claimName: gramvec-models}}
        - {name: cache, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: gramvec-writer
spec:
  selector: {app.kubernetes.io/name: gramvec-writer}
  ports:
    - {name: http, port: 80, targetPort: http}
