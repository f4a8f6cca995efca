"""What memfs knows of English, once: words, their stems and classes, sentences, and dates."""
