version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
    # The comments are the specification.
    - COMMENT_ENUM
    - COMMENT_FIELD
    - COMMENT_MESSAGE
    - COMMENT_ONEOF
    - COMMENT_RPC
    - COMMENT_SERVICE
breaking:
  use:
    - FILE
