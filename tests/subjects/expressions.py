"""Prints a spec of random expressions. `same` then compares mumt's value of each with CPython's and numpy's."""

import json
import math
import random
import re
import sys
import unicodedata
import warnings
from decimal import Decimal
from fractions import Fraction

import numpy as np

NAMES = {**{it: getattr(math, it) for it in "floor ceil trunc gcd lcm isqrt comb fmod copysign prod".split()}}
NAMES.update(array=np.array, eye=np.eye, Decimal=Decimal, Fraction=Fraction, unicodedata=unicodedata)
LETTERS = "aAbB zZ01_-+.,'\"\\{}%\t\n\r\x0b\x0c\x1c\x85\xa0éÉßǅΣσςİıﬁ²٣½五\u0301\u2028😀"

def applied(function, value):
    return function(value)


NAMES.update(re=re, applied=applied)

# For each kind of value, its forms. `<kind>` stands for another expression.
FORMS = {
    "int": """<int> + <int>|<int> - <int>|<int> * <int>|<int> // <int>|<int> % <int>|<int> ** <count>|-<int>|~<int>
        |<int> & <int>|<int> ^ <int>|<int> << <count>|<int> >> <count>|abs(<int>)|round(<float>)|round(<int>, <index>)
        |floor(<float>)|ceil(<fraction>)|round(<fraction>)|int(<float>)|int(<text>)|int(<digits>)|int(<digits>, 16)
        |int(<digits>, 0)|pow(<int>, <index>, <int>)|gcd(<int>, <int>)|len(<text>)|len(<list>)|len(<bytes>)|sum(<list>)
        |<text>.find(<part>)|<text>.rfind(<part>, <index>)|<text>.count(<part>, <index>, <index>)|<list>.count(<int>)
        |<text>.index(<part>, <index>)|<text>.rindex(<part>)|<list>.index(<index>, <index>)|<bytes>.count(<bytes>)
        |<bytes>.find(<count>)|<bytes>[<index>]|<list>[<index>]|max(<list>, key=abs)|min(<list>, default=<int>)
        |<int>.bit_length()|<fraction>.denominator|<array>.sum()|<array>.max()|<array>.ndim|<array>.size
        |<array>[<index>, <index>, <index>]|<record>.get(<key>, <int>)|divmod(<int>, <int>)[1]|<square>.trace()
        |applied(lambda x: x // <int> - x % 3, <int>)|applied(lambda x: len(x) if x else <count>, <list>)
        |applied(lambda x: max(x[<count>:] or [0]), <list>)|applied(lambda x: x[<key>], <record>)""",
    "float": """<float> + <float>|<float> * <int>|<float> / <float>|<int> / <int>|<float> // <float>|<float> % <float>
        |round(<float>, <index>)|float(<digits>)|float(<fraction>)|float(<decimal>)|fmod(<float>, <float>)
        |<fraction> * <float>|copysign(<float>, <int>)|<int> ** -1|<array>.mean()""",
    "fraction": """Fraction(<int>, <int>)|Fraction(<float>)|<fraction> + <fraction>|<fraction> / <int>|-<fraction>
        |<fraction> ** <index>|<fraction> % <fraction>|abs(<fraction>)|round(<fraction>, <count>)|Fraction(<decimal>)""",
    "decimal": """<amount> + <amount>|<amount> * <amount>|<amount> / <amount>|<amount> // <amount>|<amount> % <amount>
        |<amount> ** <index>|<amount> ** Decimal(<count>)|<amount> ** 25|<amount> ** <amount>|round(<amount>, 1)""",
    "bool": """<int> < <float>|<text> <= <text>|<list> < <list>|<fraction> == <fraction>|<fraction> > <int>
        |<decimal> < <fraction>|<part> in <text>|<int> in <list>|<count> in <bytes>|<key> not in <record>
        |<set> <= <set>|<set> > <set>|<set>.isdisjoint(<list>)|<record>.keys() == <record>.keys()|<record> == <record>
        |<record>.keys() <= <record>.keys()|<record>.items() >= <record>.items()|<record>.keys() == set(<record>)
        |<part>.isdigit()|<part>.isdecimal()|<part>.isnumeric()|<part>.isalpha()|<part>.isalnum()|<part>.isspace()
        |<part>.islower()|<part>.isupper()|<text>.istitle()|<part>.isprintable()|<part>.isidentifier()|<text>.isascii()
        |<bytes>.isalpha()|<bytes>.isspace()|<bytes>.isupper()|<text>.startswith(<part>, <index>)|<float>.is_integer()
        |<text>.endswith((<part>, <part>))|<bytes>.startswith(<bytes>)|isinstance(<any>, (int, str))
        |isinstance(<any>, float)|isinstance(<any>, dict)|any(<list>)|all(x > 0 for x in <list>)|<count> in <array>
        |bool(re.search(<pattern>, <text>))|re.fullmatch(<pattern>, <part>) is None|not re.match(<pattern>, <text>)
        |applied(lambda x: <index> < x <= <width> and not x % 2, <int>)""",
    "text": """<text> + <text>|<text> * <index>|<text>[<index>:<index>]|<text>[::<step>]|<text>.lower()|<text>.upper()
        |<text>.title()|<text>.capitalize()|<text>.swapcase()|<text>.casefold()|<text>.strip()|<text>.lstrip(<part>)
        |<text>.rstrip()|<text>.removeprefix(<part>)|<text>.removesuffix(<part>)|<text>.replace(<part>, <part>)
        |<text>.replace(<part>, <part>, <index>)|<part>.join(<words>)|<text>.center(<width>, '*')|<text>.ljust(<width>)
        |<text>.rjust(<width>)|<digits>.zfill(<width>)|<text>.expandtabs(<count>)|str(<any>)|repr(<any>)|hex(<int>)
        |bin(<int>)|oct(<int>)|chr(<width>)|unicodedata.normalize(<form>, <text>)|<bytes>.hex()|str(<fraction>)
        |<bytes>.decode(<encoding>, <errors>)|<text>.translate(str.maketrans('aß', 'xy', ' '))|str.upper(<text>)
        |format(<int>, <int_style>)|format(<float>, <float_style>)|format(<text>, <text_style>)|format(<amount>, ',.1f')
        |'{1}{0!r:>9}{k}'.format(<part>, <int>, k=<float>)|f'{<count> + 1:03d}{{|{<real>:{<width>}.2f}}}{<count> = }'
        |'%5s|%-4d|%+08.2f|%x|%r|%%' % (<part>, <float>, <float>, <int>, <part>)|'%(a)s' % <record>|<escaped>""",
    "bytes": r"""<bytes> + <bytes>|<bytes>[<index>:]|<bytes>.upper()|<bytes>.title()|<bytes>.strip()|bytes(<count>)
        |<bytes>.replace(<bytes>, <bytes>)|<text>.encode()|<text>.encode(<encoding>, <errors>)|b','.join(<bytes>.split())
        |bytes.fromhex(<bytes>.hex())|bytes([<count>, <width>])|<bytes>.rjust(<width>, b'.')|rb'\x41\n'|b'\101\u'""",
    "words": """<text>.split()|<text>.split(<part>)|<text>.split(None, <index>)|<text>.rsplit(maxsplit=<count>)
        |<text>.rsplit(<part>, <count>)|<text>.splitlines()|<text>.splitlines(True)|list(<text>.partition(<part>))
        |list(<text>.rpartition(<part>))|sorted(<words>, key=str.lower)|sorted(<words>, key=len, reverse=True)
        |list(map(str.strip, <words>))|list(filter(None, <words>))|list(filter(str.isalpha, <text>))|list(<record>)
        |list(map(str, <list>))|re.findall(<pattern>, <text>)|applied(lambda x: [x.upper(), x.strip()], <text>)
        |[it.decode('latin-1') for it in <bytes>.splitlines()]""",
    "list": """<list> + <list>|<list> * <index>|<list>[<index>:<index>:<step>]|sorted(<list>)|sorted(<set>)|[*<list>, 1]
        |list(reversed(<list>))|list(range(<index>, <index>, <step>))|[x * y for x in <list> for y in (1, 2) if x]
        |list(map(lambda a, b: a - b, <list>, <list>))|list(filter(lambda x: x % 2, <list>))|list(map(abs, <list>))
        |[i * x for i, x in enumerate(<list>, <index>)]|list(<record>.values())|list(<bytes>)|list(<array>.shape)""",
    "set": """set(<list>)|<set> ^ <set>|<set> & <set>|<set> - <set>|<set>.union(<list>, <list>)|{x % 3 for x in <list>}
        |<set>.symmetric_difference(<list>)|<set>.intersection(<list>)|{len(k) for k in <record>.keys() - <words>}""",
    "record": """{**<record>, <key>: <int>}|{<key>: <int>, **<record>}|dict(a=<int>, c=<int>)|dict(<record>, b=<int>)
        |dict(zip('abc', <list>))|{k: -v for k, v in <record>.items()}|dict(**<record>)|dict()""",
    "array": """<cube>[<axis>, <axis>, <axis>]|<cube>[<axis>, <axis>]|<cube>[..., <axis>]|<cube>[<axis>, ..., <axis>]
        |<cube>[<axis>, None, <axis>]|<array>.T|<array>[<axis>]|<array> + <array>|<array> * <index>|-<array>|abs(<array>)
        |<array> @ <array>|<cube> @ <cube>.transpose(0, 2, 1)|<array>.sum(axis=<index>)|<array>.min(<count>)
        |<array>.reshape(-1, 2)|<array>.flatten()|<cube>.transpose((1, 2, 0))|<cube>[<cube> > <count>]|sum(<cube>)
        |<square>[<square> != 1]|<square>.dot(<square>)|<square>.diagonal()|<square>[[True, False, True]]|<square> // 2
        |<square>[[[0], [2]], [1, 0]]|<square> - eye(3)""",
}
FORMS = {kind: [it.strip() for it in re.split(r"\|(?![{%]\S|%)", text)] for kind, text in FORMS.items()}


def leaf(kind, dice):
    pick, number = dice.choice, dice.randint

    def text(most):
        return "".join(dice.choices(dice.sample(LETTERS, 4), k=number(0, most)))

    def some(*options):
        return "".join(pick(["", *it]) for it in options)

    def numbers(*shape):
        return f"array({np.array([number(-3, 9) for _ in range(math.prod(shape))]).reshape(shape).tolist()})"

    return {
        "int": lambda: pick([number(-9, 9), number(-9999, 9999), number(-(10**25), 10**25), True]),
        "count": lambda: number(0, 4),
        "index": lambda: number(-4, 4),
        "step": lambda: pick([-2, -1, 1, 2]),
        "width": lambda: number(0, 12),
        "real": lambda: round(dice.uniform(-2000, 2000), number(0, 4)),
        "float": lambda: pick([leaf("real", dice), number(-9, 9) / 2, dice.random() * 10 ** number(-9, 22), -0.0]),
        "fraction": lambda: f"Fraction({number(-20, 20)}, {number(1, 8)})",
        "amount": lambda: f"Decimal('{number(-300, 900) / 100}')",
        "decimal": lambda: leaf("amount", dice),
        "bool": lambda: pick([True, False]),
        "text": lambda: ascii(text(8)),
        "part": lambda: ascii(text(2)),
        "digits": lambda: ascii(some([" "], "+-", ["0x", "0b"], ["1", "1_0", "٤٢", "1_"], ["0", ".5", "e2", "f"])),
        "escaped": lambda: "'" + some(*[[r"\a", r"\b", r"\f\v", r"\0", r"\12", r"\1011", r"\x41", r"\q", "' '"]] * 3) + "'",
        "bytes": lambda: bytes(dice.choices(b"aaB \n\r\x0b\x1c\x00\xe9\xc3\xa9'\"", k=number(0, 5))),
        "words": lambda: ascii([text(3) for _ in range(number(0, 4))]),
        "list": lambda: [number(-4, 4) for _ in range(number(0, 5))],
        "set": lambda: f"set({leaf('list', dice)})",
        "key": lambda: ascii(pick("abc")),
        "record": lambda: {key: number(0, 1) for key in dice.sample("abc", number(0, 3))},
        "cube": lambda: numbers(2, 3, 4),
        "square": lambda: numbers(3, 3),
        "array": lambda: numbers(*dice.choices([1, 2, 2], k=number(1, 3))),
        "axis": lambda: pick([":", "::-1", "1:", ":2", number(-2, 1), number(-2, 1), [1, 0], [0, 0], [-1]]),
        "pattern": lambda: ascii(pick(["[a-z]+", "[aA]b?", "[0-9]", "^.", "(?i)B", "[^ ]{2}", "([,.])"])),
        "form": lambda: ascii(pick(["NFC", "NFD", "NFKC", "NFKD"])),
        "encoding": lambda: ascii(pick(["utf-8", "ascii", "latin-1", "UTF-16-LE"])),
        "errors": lambda: ascii(pick(["strict", "ignore", "replace"])),
        "int_style": lambda: ascii(some(["<", "*^", "="], "+ ", "#", "0", ["7", "12"], ",_", "dbxXoe%")),
        "float_style": lambda: ascii(some(["<", "*>"], "+ ", "#", "0", ["9"], ",", [".0", ".2", ".5"], "fFeEgG%")),
        "text_style": lambda: ascii(some(["<", "é^", ">"], ["7"], [".2"], "s")),
    }[kind]()


def is_scalar(text):
    """One of numpy's numbers is a plain number in a relation, and has none of an array's members."""
    try:
        return np.ndim(eval(text, NAMES)) == 0
    except Exception:
        return False


def expression(kind, dice, depth):
    if kind == "any":
        kind = dice.choice(["int", "float", "text", "bytes", "bool", "words", "record"])
    if kind not in FORMS or depth <= 0:
        return str(leaf(kind, dice))

    def part(found):
        inner = expression(found[1], dice, depth - dice.randint(1, 2))
        if found[1] == "array" and is_scalar(inner):
            inner = expression("array", dice, 0)
        return inner if found[1] in ("axis", "count", "width", "real") else f"({inner})"

    return re.sub(r"<(\w+)>", part, dice.choice(FORMS[kind]))


def plain(value):
    """What both must agree on: a tuple is a list, and numpy's numbers are Python's."""
    if isinstance(value, (np.ndarray, np.generic)):
        return plain(value.tolist())
    if isinstance(value, (list, tuple)):
        return [plain(it) for it in value]
    if isinstance(value, dict):
        return {key: plain(it) for key, it in value.items()}
    return (type(value).__name__, repr(value) if isinstance(value, float) else value)


def same(text, value):
    right = eval(text, NAMES)
    return plain(value) == plain(right) or sys.exit(f"Python gives {right!r}")


def cases(count, seed):
    dice = random.Random(seed)
    kinds = [kind for kind, forms in FORMS.items() for _ in forms]
    while count:
        text = expression(dice.choice(kinds), dice, dice.randint(1, 3))
        try:
            # mumt's arrays have no overflow and keep no shape once empty, and its NaN fails every comparison.
            is_fair = all(np.size(it) and np.abs(it).max() < 1e15 for it in [eval(text, NAMES)] if "array" in text)
        except Exception:
            continue
        if is_fair:
            count -= 1
            yield text


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    print('[functions.same]\npython = "expressions.py:same"')
    print('[functions.applied]\npython = "expressions.py:applied"\n[relations]')
    for number, text in enumerate(cases(6000, seed=int(sys.argv[1]) if sys.argv[1:] else 1)):
        print(f"true_{number} = {json.dumps(f'same({text!a}, {text})')}")
