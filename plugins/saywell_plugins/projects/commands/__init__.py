"""One module for each command. `saywell --help` imports them all, so heavy imports go inside."""
