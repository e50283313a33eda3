"""Faults in a project that loads, found before a customer meets them. No model is called."""
