"""A chat that remembers, with no memfs in it: only its base URL has changed.

    memfs serve --upstream https://api.openai.com/v1     # in another terminal
    export OPENAI_API_KEY=...
    python examples/proxy_chat.py --model MODEL "My bicycle is a green Brompton."
    python examples/proxy_chat.py --model MODEL "What colour is my bicycle?"

Each run is a new conversation. Without prompts, it reads one from each line of standard input.
"""

import argparse
import sys

from openai import OpenAI


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("prompts", nargs="*")
    parser.add_argument("--model", required=True)
    parser.add_argument("--proxy", default="http://127.0.0.1:7411/v1")
    options = parser.parse_args()

    client, history = OpenAI(base_url=options.proxy), []
    for prompt in filter(None, map(str.strip, options.prompts or sys.stdin)):
        history.append({"role": "user", "content": prompt})
        reply = ""
        for chunk in client.chat.completions.create(model=options.model, messages=history, stream=True):
            if chunk.choices and (words := chunk.choices[0].delta.content):
                print(words, end="", flush=True)
                reply += words
        print()
        history.append({"role": "assistant", "content": reply})


if __name__ == "__main__":
    main()
