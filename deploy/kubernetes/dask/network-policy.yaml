# Dask runs code for whoever can reach it, so only its own pods may.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gramvec-dask
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: gramvec-dask}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: gramvec-dask}
