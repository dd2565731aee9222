"""Referees games between whoever is seated. The ladder and local matches both run on it."""
