"""The messages of OpenAI chat, OpenAI Responses and Anthropic: reading, rewriting and streaming them."""
