"""The chat completions protocol: writing a request's body, and reading whatever comes back."""
