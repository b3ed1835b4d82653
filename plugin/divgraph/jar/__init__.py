"""The Java half of the plugin: its source, how it is compiled, and how it is installed."""
