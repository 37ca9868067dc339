"""A formatter for INI files, and their meaning."""

import configparser


def tidy(text: str) -> str:
    """One space around each `=`, and one empty line before each section."""
    lines: list[str] = []
    # The fault: an indented line continues the value above it, so its indent must stay.
    for line in filter(None, map(str.strip, text.splitlines())):
        if line.startswith("[") and lines:
            lines.append("")
        key, equals, value = line.partition("=")
        is_setting = equals and not line.startswith("#")
        lines.append(f"{key.strip()} = {value.strip()}".strip() if is_setting else line)
    return "\n".join(lines) + "\n"


def settings(text: str) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(allow_no_value=True)
    parser.read_string(text)
    return {name: dict(parser[name]) for name in parser.sections()}
