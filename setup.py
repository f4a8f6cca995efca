"""Ships the top-level templates/ as `memfs.templates`, which declarative discovery cannot express."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["memfs", "memfs.*"]), "memfs.templates"],
    package_dir={"memfs": "memfs", "memfs.templates": "templates"},
)
