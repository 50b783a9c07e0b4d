"""The papers' statements and the lemmas they rest on, as claim files."""

FOLDERS = ("lemmas", "druilhet-mom", "chen-emura", "conjectures")
