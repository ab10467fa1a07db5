# A collection that changes: one writer, and the service of ../kubernetes as its readers.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../kubernetes
  - writer.yaml
patches:
  - path: readers.yaml
images:
  - name: gramvec
    newName: registry.example.com/gramvec
    newTag: 0.4.0
