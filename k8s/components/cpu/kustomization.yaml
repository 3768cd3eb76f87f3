apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
images:
  - name: raytaxo
    newName: raytaxo  # your registry's name for it
    newTag: 0.1.0
