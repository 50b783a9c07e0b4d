"""Results for people and for programs: terminal, JSON, LaTeX and figures."""
