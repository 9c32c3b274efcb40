# OpenTelemetry Collector (contrib, 0.165): takes OTLP traces and logs, and sends them whole to Spanwheel,
# and the traces without content to Jaeger. docs/observability.md describes the variables.

extensions:
  file_storage:
    directory: ${env:COLLECTOR_QUEUE_DIR:-./collector-queue}
    create_directory: true
    # The queue holds messages and tool results.
    directory_permissions: "0700"
    fsync: true
    # The file would otherwise keep the size of the longest outage.
    compaction:
      directory: ${env:COLLECTOR_QUEUE_DIR:-./collector-queue}
      on_rebound: true

receivers:
  otlp:
    protocols:
      # On one host, Spanwheel has 4317 and 4318.
      grpc:
        endpoint: ${env:COLLECTOR_GRPC_ADDRESS:-127.0.0.1:14317}
        max_recv_msg_size_mib: 32
      http:
        endpoint: ${env:COLLECTOR_HTTP_ADDRESS:-127.0.0.1:14318}
        max_request_body_size: 33554432 # 32 MiB

processors:
  memory_limiter:
    check_interval: 1s
    limit_mib: ${env:COLLECTOR_MEMORY_MIB:-1024}

  # Only what is named here reaches Jaeger, so an attribute that a library adds tomorrow stays out.
  transform/without_content:
    # A span that cannot be stripped is not sent.
    error_mode: propagate
    # Each context needs its own group: in one list, every statement would run only on spans that have events.
    trace_statements:
      - context: resource
        statements:
          - keep_matching_keys(resource.attributes, "^(service\\.(name|namespace|version|instance\\.id)|deployment\\.environment(\\.name)?|telemetry\\.sdk\\.(name|language|version)|host\\.name|container\\.(id|name)|k8s\\.(cluster|namespace|deployment|pod|node)\\.name|spanwheel\\.(agent|recorder))$")
      - context: scope
        statements:
          - keep_keys(scope.attributes, [])
      - context: span
        statements:
          - >-
            keep_keys(span.attributes, [
              "spanwheel.agent", "spanwheel.recorder", "spanwheel.outcome", "spanwheel.outcome.evidence",
              "spanwheel.kind", "spanwheel.run.id", "spanwheel.task.id", "spanwheel.channel", "spanwheel.attempts",
              "spanwheel.prompt.hash", "spanwheel.release.digest", "spanwheel.dropped_spans", "spanwheel.truncated",

              "gen_ai.operation.name", "gen_ai.agent.name", "gen_ai.provider.name", "gen_ai.system",
              "gen_ai.request.model", "gen_ai.request.max_tokens", "gen_ai.request.temperature",
              "gen_ai.response.model", "gen_ai.response.id", "gen_ai.response.finish_reasons",
              "gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens", "gen_ai.usage.cache_read.input_tokens",
              "gen_ai.usage.prompt_tokens", "gen_ai.usage.completion_tokens",
              "gen_ai.tool.name", "gen_ai.tool.type", "gen_ai.tool.status", "gen_ai.tool.call.id",

              "openinference.span.kind", "llm.provider", "llm.model_name", "llm.token_count.prompt",
              "llm.token_count.completion", "tool.name", "traceloop.span.kind", "mastra.span.type",
              "ai.operationId", "ai.model.id", "ai.model.provider", "ai.toolCall.name", "ai.toolCall.id",
              "ai.usage.inputTokens", "ai.usage.outputTokens",

              "openclaw.agent", "openclaw.channel", "openclaw.trigger", "openclaw.provider", "openclaw.model",
              "openclaw.toolName", "openclaw.outcome", "openclaw.errorCategory", "openclaw.failureKind",
              "openclaw.exec.exit_code", "openclaw.exec.timed_out", "openclaw.tokens.input", "openclaw.tokens.output",

              "error.type", "process.exit.code", "process.executable.name", "http.request.method", "http.route",
              "http.response.status_code", "server.address", "server.port", "rpc.method", "db.system.name"
            ])
          - set(span.status.message, "")
          - set(span.trace_state, "")
          - set(span.links, nil)
      - context: spanevent
        statements:
          - keep_keys(spanevent.attributes, ["exception.type"])
          # Logging bridges put the whole message in an event's name.
          - set(spanevent.name, "event") where not IsMatch(spanevent.name, "^(exception|(gen_ai|ai|llm)\\.[a-zA-Z_.]+)$")

exporters:
  otlp_http/spanwheel:
    endpoint: ${env:SPANWHEEL_URL:-http://127.0.0.1:4318}
    headers:
      authorization: Bearer ${env:SPANWHEEL_INGEST_KEY:-none}
    timeout: 60s
    retry_on_failure:
      initial_interval: 1s
      max_interval: 10s
      max_elapsed_time: 0 # without limit
    sending_queue:
      storage: file_storage
      sizer: bytes
      queue_size: ${env:COLLECTOR_QUEUE_BYTES:-10737418240} # 10 GiB
      num_consumers: 4
      batch:
        sizer: bytes
        flush_timeout: 200ms
        min_size: 1048576
        # Below Spanwheel's 64 MiB, and above the receivers' limit: a span larger than this would be dropped.
        max_size: 41943040

  otlp_http/jaeger:
    endpoint: ${env:JAEGER_OTLP_URL:-http://127.0.0.1:24318}
    timeout: 5s
    # A full queue would refuse senders, so Jaeger's copy is soon given up.
    retry_on_failure:
      initial_interval: 1s
      max_interval: 5s
      max_elapsed_time: 10s
    sending_queue:
      sizer: bytes
      queue_size: 134217728 # 128 MiB
      batch:
        sizer: bytes
        flush_timeout: 200ms
        min_size: 4194304
        max_size: 8388608

service:
  extensions: [file_storage]
  pipelines:
    traces/spanwheel:
      receivers: [otlp]
      processors: [memory_limiter]
      exporters: [otlp_http/spanwheel]
    logs/spanwheel:
      receivers: [otlp]
      processors: [memory_limiter]
      exporters: [otlp_http/spanwheel]
    traces/jaeger:
      receivers: [otlp]
      processors: [memory_limiter, transform/without_content]
      exporters: [otlp_http/jaeger]
  telemetry:
    metrics:
      readers:
        - pull:
            exporter:
              prometheus:
                host: ${env:COLLECTOR_METRICS_HOST:-127.0.0.1}
                port: ${env:COLLECTOR_METRICS_PORT:-8888}
