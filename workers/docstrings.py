"""What a docstring says of parameters and errors, in Sphinx's, Google's or numpy's style. It runs inside the worker."""

from __future__ import annotations

import ast
import re
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from snippets import parsed_code

DOC_NUMBER = r"([-+]?\d+(?:\.\d+)?(?:e-?\d+)?)(?![\w/^*]|[.,]\d| ?\*|\s?pi|π)"
DOC_RANGES = [
    rf"\bbetween (){DOC_NUMBER} and {DOC_NUMBER}()",
    rf"\b(?:in|range|interval|within) ([\[(]){DOC_NUMBER} ?(?:,|\.\.+) ?{DOC_NUMBER}([\])])",
    rf"(?:\b(?:from|range|range of) |\()(){DOC_NUMBER} ?(?:to|through|-|–|\.\.+) ?{DOC_NUMBER}()",
]
DOC_BOUNDS = {"ge": ">=|at least", "gt": ">|greater than", "le": "<=|at most", "lt": "<|less than"}
QUOTED_TEXT = re.compile(r"""(?<![\w'"])(?:"([^"\n]{1,80})"|'([^'\n]{1,80})')(?!\w)""")
CHOICE_CUE = re.compile(r"(?i)\b(?:one of|either|must be|(?:valid|allowed|possible) (?:values|options) are|choices)\b")
OPEN_ENDED = re.compile(r"(?i)e\.g\.|such as|example|etc\b|\.\.\.|\blike\b|\bor (a|an|any)\b")
ERROR_NAME = r"\b[A-Z]\w*(?:Error|Exception)\b"
TYPE_WORDS = {
    "string": "str",
    "text": "str",
    "unicode": "str",
    "integer": "int",
    "boolean": "bool",
    "number": "float",
    "numeric": "float",
    "real": "float",
    "double": "float",
    "dictionary": "dict",
    "mapping": "dict",
    "sequence": "list",
    "iterable": "list",
    "array_like": "list",
    "array-like": "list",
}


class ParameterDoc(NamedTuple):
    type: str
    text: str


def paragraph_at(lines: list[str], start: int) -> str:
    """The lines that follow one and are indented further."""
    indent = len(lines[start]) - len(lines[start].lstrip())
    end = start + 1
    while end < len(lines) and lines[end][: indent + 1].isspace():
        end += 1
    return " ".join(it.strip() for it in lines[start + 1 : end])


def parameter_doc(doc: str, name: str) -> ParameterDoc:
    lines, written, text = doc.splitlines(), "", ""
    for at, line in ((at, line.strip()) for at, line in enumerate(lines) if name in line):
        if found := re.match(rf"[:@]type {name}:(.*)", line):
            written = found[1]
        elif found := re.match(rf"[:@](?:param|parameter|arg|keyword) (?:([^:]+) )?{name}:(.*)", line):
            written, text = written or found[1] or "", f"{found[2]} {paragraph_at(lines, at)}"
        elif text:
            continue
        elif found := re.match(rf"(?:\w+, )*{name}(?:, \w+)* :(.*)", line):
            written, text = found[1], paragraph_at(lines, at)
        elif found := re.match(rf"(?:[-*] )?[`*]*{name}[`*]*(?: ?\((.*?)\))?(?::| --? )(.*)", line):
            written, text = found[1] or "", f"{found[2]} {paragraph_at(lines, at)}"
    return ParameterDoc(written.strip(), text.strip())


def as_hint(written: str) -> str:
    """`list of strings, optional` as `list[str]`."""
    written = re.sub(r":\w+:|[`~]|,? *\b(optional$|optional,|default\b).*", "", written).strip()
    options = []
    for option in re.split(r",? or ", written):
        words = [it.strip() for it in option.split(" of ")]
        words[1:] = [it[:-1] if it.endswith("s") and it != "bytes" else it for it in words[1:]]
        words = [TYPE_WORDS.get(it.lower(), it) for it in words]
        options.append(f"tuple[{words[1]}, ...]" if words[0] == "tuple" and words[1:] else "[".join(words))
        options[-1] += "]" * (options[-1].count("[") - options[-1].count("]"))
    return " | ".join(options)


def documented_bounds(doc: ParameterDoc, name: str) -> dict[str, float]:
    text = f"{doc.type} {doc.text}".replace("`", "")
    if OPEN_ENDED.search(text.partition(". ")[0]) or re.search(r"(?i)\b(if|typically|usually|when)\b", text):
        text = re.split(r"(?i)\b(?:if|typically|usually|when|e\.g|such as|example)\b", text)[0]
    if found := re.search(rf"{DOC_NUMBER} ?<(=?) ?{name} ?<(=?) ?{DOC_NUMBER}", text):
        return {"ge" if found[2] else "gt": float(found[1]), "le" if found[3] else "lt": float(found[4])}
    for pattern in DOC_RANGES:
        if (found := re.search(pattern, text, re.IGNORECASE)) and float(found[2]) < float(found[3]):
            is_open = bool(re.match(r"\W*exclusive", text[found.end() :]))
            low, high = "gt" if is_open or found[1] == "(" else "ge", "lt" if is_open or found[4] == ")" else "le"
            return {low: float(found[2]), high: float(found[3])}
    bounds = {}
    for key, words in DOC_BOUNDS.items():
        if found := re.search(rf"(?:\b(?<!not )be|\band|\b{name}|^) *(?:{words}) ?{DOC_NUMBER}", text):
            bounds[key] = float(found[1])
    if found := re.search(r"(?i)(?:^\W*(?:\w+ +)?(?:an? )?|must be (?:an? )?)(non-?negative|positive)\b(?! or)", text):
        bounds = {"gt" if found[1].lower() == "positive" else "ge": 0.0, **bounds}
    return bounds


def quoted_in(text: str) -> list[str]:
    return list(dict.fromkeys(double or single for double, single in QUOTED_TEXT.findall(text)))


def documented_choices(doc: ParameterDoc) -> list[Any]:
    if found := re.match(r"\{(.+?)\}", doc.type):
        try:
            return list(ast.literal_eval(f"[{found[1]}]"))
        except (ValueError, SyntaxError):
            return []
    if re.fullmatch(r"(\W|or|optional)*", QUOTED_TEXT.sub("", doc.type)) and len(quoted_in(doc.type)) > 1:
        return quoted_in(doc.type)
    if not (cue := CHOICE_CUE.search(doc.text)):
        return []
    sentence = re.split(r"\.\s+[A-Z]", doc.text[cue.end() :])[0]
    choices = quoted_in(sentence)
    return choices if len(choices) > 1 and not OPEN_ENDED.search(sentence) else []


def documented_values(doc: ParameterDoc, kinds: set[str]) -> list[Any]:
    """The values that a parameter's text quotes, of a kind that the parameter may take."""
    text = re.sub(r"(?i)\b(not|invalid|raises?)\b.*?(\. |$)", "", doc.text)
    values: list[Any] = [*quoted_in(text)]
    shown = re.findall(r"(?i)(?:e\.g\.|such as|example|\blike\b)(.*?)(?:\. |$)", text)
    for code in re.findall(r"`+([^`'\"]*[^`'\"()])`+(?!\w)", "".join(shown)):
        try:
            statement = (parsed_code(code) or [])[0]
            values.append(code if kinds == {"text"} else ast.literal_eval(statement.value))  # type: ignore[attr-defined]
        except (ValueError, TypeError, IndexError, AttributeError):
            values += [code] if "text" in kinds else []
    if kinds & {"unknown", "json"} and "list" not in kinds:
        return values
    is_textual = "text" in kinds and kinds <= {"text", "optional"}
    return [it for it in values if isinstance(it, str) == is_textual]


def documented_errors(doc: str) -> list[str]:
    names = [it for found in re.findall(r"[:@](?:raises?|except|exception) ([^:\n]+):", doc) for it in found.split(",")]
    lines = doc.splitlines()
    for at, line in enumerate(lines):
        if line.strip() in ("Raises:", "Raises"):
            section = re.split(r"\n\s*\n(?=\S.*(?::\n|\n-{3}))", "\n".join(lines[at + 1 :]))[0]
            names += re.findall(r"(?m)^\s*(?:[-*] )?([\w.]*[A-Z]\w*[a-z]\w*)(?::|$)", section)
    for sentence in re.split(r"\.\s|\n\s*\n", re.sub(r"(?s)>>>.*?(\n\s*\n|$)", "", doc)):
        if re.search(r"(?i)\b(rais|throw)", sentence) and not re.search(r"(?i)\b(never|not|of) rais", sentence):
            names += re.findall(ERROR_NAME, sentence)
    last_parts = (it.strip(" `~").rpartition(".")[2] for it in names)
    return list(dict.fromkeys(it for it in last_parts if it.isidentifier()))
