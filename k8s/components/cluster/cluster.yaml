# Not applied itself: its spec is copied into every RayJob and RayService.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: template
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  rayVersion: 2.61.0
  authOptions:
    mode: token
  headGroupSpec:
    rayStartParams:
      num-cpus: "0"  # so that replicas and actors go to the workers
    template:
      spec:
        securityContext: &pod-security
          runAsNonRoot: true
          runAsUser: 1000
          runAsGroup: 1000
          fsGroup: 1000
          seccompProfile:
            type: RuntimeDefault
        containers:
          - name: ray
            image: raytaxo
            env: &env
              - name: MLFLOW_TRACKING_URI
                value: http://mlflow:5000
            ports:
              - {name: gcs-server, containerPort: 6379}
              - {name: dashboard, containerPort: 8265}
              - {name: metrics, containerPort: 8080}
              - {name: serve, containerPort: 8000}
            resources:
              requests: {cpu: "2", memory: 6Gi}
              limits: {cpu: "2", memory: 6Gi}
            securityContext: &container-security
              allowPrivilegeEscalation: false
              capabilities:
                drop: [ALL]
            readinessProbe: &ready
              httpGet: {path: /api/healthz, port: 52365}
              initialDelaySeconds: 10
              periodSeconds: 5
              timeoutSeconds: 5
            livenessProbe: &alive
              httpGet: {path: /api/healthz, port: 52365}
              initialDelaySeconds: 30
              periodSeconds: 10
              timeoutSeconds: 5
              failureThreshold: 30
  workerGroupSpecs:
    - groupName: workers
      replicas: 2
      minReplicas: 2
      maxReplicas: 8
      rayStartParams: {}
      template:
        spec:
          securityContext: *pod-security
          containers:
            - name: ray
              image: raytaxo
              env: *env
              ports:
                - {name: metrics, containerPort: 8080}
                - {name: serve, containerPort: 8000}
              resources:
                requests: {cpu: "4", memory: 12Gi}
                limits: {cpu: "4", memory: 12Gi}
              securityContext: *container-security
              readinessProbe: *ready
              livenessProbe: *alive
