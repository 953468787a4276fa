FROM python:3.11-slim AS build
WORKDIR /source
RUN python -m venv /opt/cdp
COPY requirements.lock .
COPY scripts/install-torch scripts/
ARG TORCH_INDEX
RUN PIP_NO_CACHE_DIR=1 scripts/install-torch /opt/cdp/bin/pip
COPY . .
RUN /opt/cdp/bin/pip install --no-cache-dir --constraint requirements.lock .

FROM python:3.11-slim
COPY --from=build /opt/cdp /opt/cdp
RUN useradd --create-home cdp && install -d -o cdp -m 700 /data /models
USER cdp
ENV PATH=/opt/cdp/bin:$PATH CDP_DATA_DIR=/data HF_HOME=/models PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["cdp", "serve", "--host", "0.0.0.0", "--port", "8000"]
