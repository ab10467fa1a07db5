# Pods on several nodes share these, so the storage class must offer ReadWriteMany.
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
