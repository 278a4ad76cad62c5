"""The service desk is a web application that an agent operates in a browser. This package has it, and its tasks."""
