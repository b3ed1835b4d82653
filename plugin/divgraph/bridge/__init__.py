"""The Python half of the plugin: the child process that serves procedure calls."""
