apiVersion: apps/v1
kind: Deployment
metadata:
  name: gramvec
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels: {app.kubernetes.io/name: gramvec}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: gramvec}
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
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: gramvec}
      initContainers:
        - name: wait-for-model
          image: gramvec
          command: [sh, -c, "until [ -e /models/default/manifest.json ]; do sleep 2; done"]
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
          args: [serve, /models/default]
          env:
            - {name: GRAMVEC_WORKERS, value: "1"}
            - name: GRAMVEC_API_KEY
              valueFrom:
                secretKeyRef: {name: gramvec, key: api-key, optional: true}
          ports:
            - {name: http, containerPort: 8000}
          # A new pod compiles its code, and checks every byte of the model, before it is ready.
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
          # Mapped model files count as the pod's memory, and a swap holds two models for a moment.
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            # /models/default is a link into /models/versions, so the mount must hold both.
            - {name: models, mountPath: /models, readOnly: true}
            - {name: cache, mountPath: /cache}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: models, persistentVolumeClaim: {claimName: gramvec-models}}
        - {name: cache, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
