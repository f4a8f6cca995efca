# Settings of this memfs vault. Models and keys are set per machine, not here.
format: 2
# owner: Sam              # what facts call you
# timezone: Europe/Lisbon # whose day "today" is, where a source gives only UTC
# ignore: ["private/*"]   # notes to leave out of the index
owner: "Noor"
ignore: ["repositories/tidebook"]  # it is attached, and so not read as notes
