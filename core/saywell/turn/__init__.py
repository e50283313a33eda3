"""One turn, from a stored message to `ready`. Start reading at `turn.py`."""
