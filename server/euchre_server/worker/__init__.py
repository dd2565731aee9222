"""Jobs on other machines: `euchre worker`, and the queue in PostgreSQL by which they reach it."""
