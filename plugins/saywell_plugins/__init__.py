"""The built-in plugins. Each package here is loaded by an entry point, like anyone's."""
