"""The process: settings, command line, ASGI application and background loops."""
