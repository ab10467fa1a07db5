apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gramvec
spec:
  maxUnavailable: 1
  # Pods that still wait for a model must not hold up a node's draining.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: gramvec}
