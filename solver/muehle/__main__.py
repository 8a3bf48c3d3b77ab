"""`python -m muehle`."""

from muehle.cli import main

main()
