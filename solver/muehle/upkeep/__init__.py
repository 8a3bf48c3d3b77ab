"""Work on whole folders of tables: exporting, pruning, upgrading and comparing them."""
