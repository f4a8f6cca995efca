"""From the facts of single files to links between them."""
