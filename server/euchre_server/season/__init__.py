"""Seasons as the arena runs them: deadlines, finals, and what an organiser takes away."""
