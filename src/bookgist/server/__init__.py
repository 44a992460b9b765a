"""The HTTP API, and the web app's files.

The server's own process only reads small records. `runner` runs the jobs in a child process, and
`processes` does whatever needs a whole book in others.
"""
