# From the repository's root:
#   docker build -f k8s/Dockerfile -t raytaxo:0.1.0 .
#   docker build -f k8s/Dockerfile -t raytaxo:0.1.0-gpu --build-arg TORCH_INDEX= .
FROM python:3.14-slim-trixie

# Empty: pip's default index, whose torch brings CUDA.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
# KubeRay must be told the same version: see components/cluster/cluster.yaml.
ARG RAY_VERSION=2.61.0

ENV PIP_NO_CACHE_DIR=1 \
    RAY_USAGE_STATS_ENABLED=0 \
    MLFLOW_DISABLE_TELEMETRY=true

# Device plugins such as GKE's mount the driver here, and leave it to the image to look.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib:/usr/local/nvidia/lib64 \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility

RUN pip install torch ${TORCH_INDEX:+--index-url "$TORCH_INDEX"}

COPY pyproject.toml README.md NOTICE /src/
COPY raytaxo /src/raytaxo
RUN pip install /src "ray==${RAY_VERSION}" "psycopg[binary]" && rm -r /src

RUN useradd --create-home --uid 1000 raytaxo
USER 1000
WORKDIR /home/raytaxo
COPY tune_configs tune_configs

# With these in the image, a new pod downloads nothing for English: the shipped policy's encoder,
# the one that training starts from, and spaCy's pipeline.
RUN python -c "import raytaxo; raytaxo.load(); raytaxo.mine(['Pets such as cats purr.'])" \
 && python -c "from raytaxo.training import options, origin; origin.first_policy(options.configure({}))"
