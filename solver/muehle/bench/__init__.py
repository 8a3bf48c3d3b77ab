"""The benchmarks of solving and probing that `muehle bench` runs."""
