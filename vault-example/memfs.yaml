# Settings of this memfs vault. Models and keys are set per machine, not here.
format: 1
# owner: Sam            # what facts call you
# ignore: ["private/*"] # notes to leave out of the index
owner: "Noor"
