"""The processes in which vis runs Python: an extension's host, and the model's interpreter."""
