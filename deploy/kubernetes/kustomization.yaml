# The volumes and the service. A job from train/ or dask/ writes the model.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - volumes.yaml
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
images:
  - name: gramvec
    newName: registry.example.com/gramvec
    newTag: 0.4.0
