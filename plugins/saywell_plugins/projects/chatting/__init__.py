"""A conversation with a project's agent in a terminal or a pipe."""
