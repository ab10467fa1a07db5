# Pods on several nodes share these, so the storage class must offer ReadWriteMany.
# Most drivers ignore fsGroup on such a volume: see docs/deployment.md for its permissions.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: gramvec-models
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 20Gi}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: gramvec-corpus
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 20Gi}
