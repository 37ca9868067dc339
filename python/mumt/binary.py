"""Where the wheel put the program."""

from importlib.metadata import files


def find() -> str:
    for file in files("mumt") or []:
        if file.name == "mumt":
            return str(file.locate())
    raise FileNotFoundError("the mumt package has no program: install it from its wheel")
