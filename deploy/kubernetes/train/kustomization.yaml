# Training on one machine. It uses the volumes of the folder above.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - job.yaml
images:
  - name: gramvec
    newName: registry.example.com/gramvec
    newTag: 0.4.0
