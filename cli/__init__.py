"""The command line. Each command imports the library late, so that --help is quick."""
