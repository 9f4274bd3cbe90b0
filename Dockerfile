FROM python:3.11-slim AS build
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY scorers scorers
COPY monitor monitor
RUN python -m venv --without-pip /opt/venv
RUN python -m pip --python /opt/venv install --no-cache-dir -c constraints.txt ".[postgres]"

FROM python:3.11-slim
COPY --from=build /opt/venv /opt/venv
# The base image ships without the standard library's bytecode, which slows every start.
RUN python -m compileall -q -x "site-packages|test" /usr/local/lib/python3.11 \
    && useradd --uid 10001 --no-create-home monitor \
    && install -d -o monitor -g monitor -m 700 /data
ENV PATH=/opt/venv/bin:$PATH AGENT_MONITOR_DATA=/data AGENT_MONITOR_SERVER__HOST=0.0.0.0
USER 10001
VOLUME /data
EXPOSE 4317 4318
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s CMD ["python", "-Ic", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ.get('AGENT_MONITOR_SERVER__PORT', 4318))); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["agent-monitor"]
CMD ["serve"]
