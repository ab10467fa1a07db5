"""All that the trainer may use of the library, besides its public names.

There is a module for each concern. So a command imports only what it needs, and compiled code,
which is cached by the source of all that its module imports, outlives unrelated changes.
"""
