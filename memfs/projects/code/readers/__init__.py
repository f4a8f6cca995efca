"""From a syntax tree to the facts of one file. Only a process that parses imports this package."""
