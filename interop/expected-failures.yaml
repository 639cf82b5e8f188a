# The conformance scenarios for 2025-11-25 and older that a stateless server cannot pass.
server:
  # Logging is deprecated, and `logging/setLevel` would have to be remembered in a session.
  - logging-set-level
  - tools-call-with-logging
  # The server sends a request in the middle of a call, and only a session can bring the answer
  # back to that call. 2026-07-28 asks in rounds, which are supported.
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  # A subscription belongs to a session, and its updates travel on that session's stream.
  - resources-subscribe
  - resources-unsubscribe
  # A warning, which the suite counts as a failure: it wants a session id to open its streams with.
  - server-sse-multiple-streams
