"""The protocol: the .proto files, and the Python generated from them."""
