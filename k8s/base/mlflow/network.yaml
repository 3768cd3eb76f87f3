# MLflow asks for no password, and whoever can reach it can choose the champion.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: mlflow
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: mlflow}
  ingress:
    - from:
        - podSelector:
            matchLabels: {ray.io/is-ray-node: "yes"}
      ports:
        - port: 5000
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: mlflow-postgres
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: mlflow-postgres}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: mlflow}
      ports:
        - port: 5432
