"""Who is calling from the network, and how much each may ask. For gRPC and the web alike."""
