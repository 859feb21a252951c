"""Whether a first commit is harmless, decided without asking kfc what a client loads."""
