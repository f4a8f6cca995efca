"""What other assistants remember of a person. Each memory is read as a statement, which becomes a fact as it is."""
