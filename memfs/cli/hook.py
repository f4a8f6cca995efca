"""`python -m memfs.cli.hook`, which clients run. It is no subcommand: loading those takes longer than most hooks."""

import sys

if __name__ == "__main__":
    from memfs.integrations.hooks.entry import main

    main(sys.argv[1:])
