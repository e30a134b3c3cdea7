"""`python -m leeward` is the `leeward` command."""

from _leeward_command import main

main()
