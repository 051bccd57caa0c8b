"""The subcommands. Each imports its heavy parts when it runs, so that the command starts quickly."""
