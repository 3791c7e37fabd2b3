FROM python:3.13-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/masthead \
    && /opt/masthead/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.13-slim
COPY --from=build /opt/masthead /opt/masthead
RUN useradd --system --uid 10001 --create-home --home-dir /srv/masthead masthead
ENV PATH=/opt/masthead/bin:$PATH
USER 10001
# Mount masthead.toml here, or set MASTHEAD_ variables. The image has no PostgreSQL: set DATABASE_URL.
WORKDIR /srv/masthead
EXPOSE 8000
ENTRYPOINT ["masthead"]
CMD ["serve", "--host", "0.0.0.0"]
