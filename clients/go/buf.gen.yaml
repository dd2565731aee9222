# The M options name the Go package, so that the .proto files need no go_package.
version: v2
plugins:
  - local: [go, run, google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12]
    out: .
    opt: &options
      - module=euchre.invalid/euchre/internal/pb
      - Meuchre_arena/v1/arbiter.proto=euchre.invalid/euchre/internal/pb
      - Meuchre_arena/v1/cards.proto=euchre.invalid/euchre/internal/pb
      - Meuchre_arena/v1/game.proto=euchre.invalid/euchre/internal/pb
  - local: [go, run, google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2]
    out: .
    opt: *options
