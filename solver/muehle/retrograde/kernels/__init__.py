"""The compiled loops. They allocate nothing, and work on the rows and the scratch that they are given."""
