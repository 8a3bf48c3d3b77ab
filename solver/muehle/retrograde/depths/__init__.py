"""The solver of full tables. `stages` takes a unit through `captures`, `exits`, `depth_loop` and `packing`."""
