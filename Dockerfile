FROM python:3.11-slim AS build
RUN python -m venv /opt/assayd
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY app app
COPY migrations migrations
RUN /opt/assayd/bin/pip install --no-cache-dir .

FROM python:3.11-slim
RUN useradd --system --uid 10001 assayd && install -d -o assayd -m 700 /data
COPY --from=build /opt/assayd /opt/assayd
ENV PATH=/opt/assayd/bin:$PATH ASSAYD_HOST=0.0.0.0 ASSAYD_PORT=8000 ASSAYD_DATA_DIR=/data \
    MPLCONFIGDIR=/data/matplotlib
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=30s \
    CMD ["python", "-c", "import httpx, os; httpx.get(f\"http://127.0.0.1:{os.environ['ASSAYD_PORT']}/health\", trust_env=False).raise_for_status()"]
ENTRYPOINT ["assayd"]
CMD ["serve"]
