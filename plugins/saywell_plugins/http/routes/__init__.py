"""Every operation of the API. The busiest come first, since paths are tried in order."""

from saywell_plugins.http.operations import Operation
from saywell_plugins.http.routes import agents, customers, events, health, sessions, turns

OPERATIONS = [
    declared
    for module in (events, sessions, customers, agents, turns, health)
    for declared in vars(module).values()
    if isinstance(declared, Operation)
]
