"""What a running arena tells Prometheus."""
