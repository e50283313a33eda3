"""For your own tests: a scripted model here, and contract suites for plugins in the modules beside it."""

from saywell.testing.scripted import ScriptedModel, Step, call, match, reject, say

__all__ = ["ScriptedModel", "Step", "call", "match", "reject", "say"]
