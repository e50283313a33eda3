"""Conversation tests, written in YAML."""
