"""This package is the web application. It is handed a desk with each request, and never sees a task or a check."""
