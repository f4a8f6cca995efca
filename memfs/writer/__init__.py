"""What a language model does: distilling, and `ask`. The model only proposes, and code decides what is kept."""
