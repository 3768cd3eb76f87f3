apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - service.yaml
components:
  - ../../components/cluster
patches:
  - target: {kind: RayService}
    patch: |
      # The HTTP replica may land on any pod, so every pod has the key.
      - op: add
        path: /spec/rayClusterConfig/headGroupSpec/template/spec/containers/0/env/-
        value: &key
          name: RAYTAXO_API_KEY
          valueFrom:
            secretKeyRef: {name: raytaxo-api, key: key}
      - op: add
        path: /spec/rayClusterConfig/workerGroupSpecs/0/template/spec/containers/0/env/-
        value: *key
      # A worker gets traffic only while Serve's proxy runs on it.
      - op: replace
        path: /spec/rayClusterConfig/workerGroupSpecs/0/template/spec/containers/0/readinessProbe/httpGet
        value: {path: /-/healthz, port: 8000}
      - op: add
        path: /spec/rayClusterConfig/enableInTreeAutoscaling
        value: true
      - op: add
        path: /spec/rayClusterConfig/autoscalerOptions
        value:
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: 500m, memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
