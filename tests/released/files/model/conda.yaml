channels:
- conda-forge
dependencies:
- python=3.14.8
- pip<=26.2.1
- pip:
  - mlflow==3.19.0
  - raytaxo==0.1.0
name: mlflow-env
