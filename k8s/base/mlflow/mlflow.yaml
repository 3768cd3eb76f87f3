apiVersion: apps/v1
kind: Deployment
metadata:
  name: mlflow
spec:
  replicas: 1
  strategy:
    type: Recreate  # the artifact volume attaches to one node at a time
  selector:
    matchLabels: {app.kubernetes.io/name: mlflow}
  template:
    metadata:
      labels: {app.kubernetes.io/name: mlflow}
    spec:
      automountServiceAccountToken: false
      # The Service would otherwise set MLFLOW_PORT=tcp://..., which `mlflow server` reads.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: mlflow
          image: raytaxo
          command:
            - mlflow
            - server
            - --host=0.0.0.0
            - --port=5000
            - --workers=2
            - --allowed-hosts=mlflow:5000,localhost:5000,127.0.0.1:5000
            - --backend-store-uri=postgresql+psycopg://mlflow@mlflow-postgres/mlflow
            - --artifacts-destination=/artifacts
          env:
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: mlflow-postgres, key: password}
          ports:
            - {name: http, containerPort: 5000}
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          startupProbe:  # the first start creates the tables
            httpGet: {path: /health, port: http}
            failureThreshold: 30
          readinessProbe:
            httpGet: {path: /health, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /health, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          volumeMounts:
            - {name: artifacts, mountPath: /artifacts}
      volumes:
        - name: artifacts
          persistentVolumeClaim: {claimName: mlflow-artifacts}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: mlflow-artifacts
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 50Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: mlflow
spec:
  selector: {app.kubernetes.io/name: mlflow}
  ports:
    - {name: http, port: 5000}
