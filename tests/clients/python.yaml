# For openapi-python-client, which knows no such media types. An upload is sent as bytes, whatever its format.
content_type_overrides:
  application/x-ndjson: application/octet-stream
  text/csv: application/octet-stream
