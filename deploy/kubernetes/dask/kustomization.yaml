# Training on Dask. It uses the volumes of the folder above.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - network-policy.yaml
  - scheduler.yaml
  - workers.yaml
  - job.yaml
images:
  - name: gramvec
    newName: registry.example.com/gramvec
    newTag: 0.4.0
