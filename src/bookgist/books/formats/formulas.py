"""Writes MathML and Word's equations as TeX, which is how a Markdown book gives its formulas."""

import re
import unicodedata

from bookgist.books.formats.archive import Element, attribute, local_name
from bookgist.books.formats.inline import in_font

_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "{}%#&$_"}
    | {"\\": r"\backslash ", "\u2061": " ", "\u2062": "", "\u2063": "", "\u2064": " "}
)
_ACCENTS = {
    accent: command
    for command, accents in {
        "hat": "^ˆ\u0302",
        "tilde": "~˜∼\u0303",
        "overline": "¯‾―−-\u0304\u0305",
        "vec": "→\u20d7",
        "dot": "˙.\u0307",
        "ddot": "¨\u0308",
        "check": "ˇ\u030c",
        "overbrace": "⏞︷",
    }.items()
    for accent in accents
}
_FUNCTIONS = re.compile(r"(arc)?(sin|cos|tan)|(sin|cos|tan|cot)h?|sec|csc|log|ln|exp|lim|min|max|det|gcd")
_ONE_TERM = re.compile(r"[\d.]+|.|\\[a-z]+ ?|.*[)\]|]|\\[a-z]+\{[^{}]*\}")
_TEX_ENCODINGS = ("application/x-tex", "application/x-latex", "tex", "latex")
# Operators of content MathML that stand between their operands.
_INFIX = {"plus": "+", "minus": "−", "times": "×", "eq": "=", "neq": "≠", "lt": "<", "gt": ">"}
_INFIX |= {"leq": "≤", "geq": "≥", "approx": "≈"}


def from_mathml(math: Element) -> str:
    """The names of the elements are in lower case and have no namespace, as the HTML reader gives them."""
    for annotation in math.findall("semantics/annotation"):
        if annotation.get("encoding", "").lower() in _TEX_ENCODINGS and (annotation.text or "").strip():
            return _one_line(annotation.text)
    described = math.get("alttext", "")  # It is TeX in some books, and "No text available" in others.
    return _one_line(described if "\\" in described else _mathml(math).strip() or described)


def from_word(math: Element) -> str:
    return _one_line(_word(math))


def _mathml(element: Element) -> str:
    tag, own = element.tag, _one_line(element.text or "")
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if tag in ("mi", "mn", "mo", "ci", "cn", "csymbol"):
        return _token("".join(element.itertext()).strip(), is_name=tag == "mi")
    if tag in ("mtext", "ms"):
        return _words("".join(element.itertext()))
    parts = [_mathml(child) for child in element]
    first, second, third = (*parts, "", "", "")[:3]
    match tag:
        case "mfrac":
            return _fraction(first, second, bool(re.fullmatch(r"0[a-z]*", element.get("linethickness", ""))))
        case "msup" | "mover":
            return _over(first, second) if tag == "mover" else _scripts(first, "", second)
        case "msub" | "munder" | "msubsup" | "munderover":
            return _scripts(first, second, third)
        case "msqrt" | "mroot":
            return _root(first, second) if tag == "mroot" else _root(_joined(parts), "")
        case "mfenced":
            separator = element.get("separators", ",").strip()[:1]
            return _fenced(element.get("open", "("), separator.join(parts), element.get("close", ")"))
        case "mmultiscripts":
            cut = next((at for at, child in enumerate(element) if child.tag == "mprescripts"), len(parts))
            before, after = parts[cut + 1 :], parts[1:cut]
            return _scripts("", "".join(before[::2]), "".join(before[1::2])) + _scripts(
                first, "".join(after[::2]), "".join(after[1::2])
            )
        case "mtable" | "mtr" | "mlabeledtr":
            return _matrix(parts) if tag == "mtable" else " & ".join(parts)
        case "apply" if parts:
            return _applied(element[0].tag, first, parts[1:])
        case "semantics" | "maction":
            return first
    return " " if tag == "mspace" else _joined([_token(own), *parts])


def _applied(operator: str, name: str, operands: list[str]) -> str:
    """Writes an operation of content MathML, which gives the meaning and not the look."""
    if len(operands) == 2 and operator in ("divide", "power"):
        first, second = operands
        return _fraction(first, second) if operator == "divide" else _scripts(first, "", second)
    if sign := _INFIX.get(operator):
        return f"({sign.join(operands if operands[1:] else ['', *operands])})"
    return f"{name or _token(operator, is_name=True)}({','.join(operands)})"


def _word(element: Element) -> str:
    tag = local_name(element.tag)
    if tag.endswith("Pr") or tag in ("del", "moveFrom"):
        return ""
    if tag == "t":
        return _token(element.text or "")
    if tag == "sym":
        return _token(word_symbol(element))
    children = [(local_name(child.tag), _word(child)) for child in element.iterchildren("{*}*")]
    parts = dict(children)
    base, low, high = (parts.get(name, "") for name in ("e", "sub", "sup"))
    each = [text for name, text in children if name in ("e", "mr")]

    def setting(name: str, default: str) -> str:
        found = element.find(f"{{*}}{tag}Pr/{{*}}{name}")
        return default if found is None else attribute(found, "val")

    match tag:
        case "f":
            return _fraction(parts.get("num", ""), parts.get("den", ""), setting("type", "") == "noBar")
        case "sSup" | "sSub" | "sSubSup" | "sPre":
            return _scripts("", low, high) + base if tag == "sPre" else _scripts(base, low, high)
        case "rad":
            return _root(base, parts.get("deg", ""))
        case "nary":
            return f"{_scripts(setting('chr', '∫'), low, high)} {base}"
        case "d":
            return _fenced(setting("begChr", "("), setting("sepChr", "|").join(each), setting("endChr", ")"))
        case "func":
            return f"{parts.get('fName', '')} {base}"
        case "limLow" | "limUpp":
            limit = parts.get("lim", "")
            return _scripts(base, limit, "") if tag == "limLow" else _over(base, limit)
        case "acc" | "bar":
            return _over(base, setting("chr", "^") if tag == "acc" else "‾")
        case "m" | "eqArr" | "mr":
            return " & ".join(each) if tag == "mr" else _matrix(each)
        case "r" if element.find("{*}rPr/{*}nor") is not None:
            return _words("".join(text.text or "" for text in element.iter("{*}t")))
    return ("" if tag == "r" else " ").join(text for _, text in children if text)


def word_symbol(symbol: Element) -> str:
    """Returns the character that Word's Insert Symbol put in."""
    code = attribute(symbol, "char")
    if not re.fullmatch(r"0*[0-9A-Fa-f]{1,5}", code):
        return "\ufffd"
    return in_font(chr(int(code, 16)), attribute(symbol, "font"))


def _token(text: str, is_name: bool = False) -> str:
    if _FUNCTIONS.fullmatch(text):
        return f"\\{text} "
    # Unicode has italic and bold copies of the alphabet, which only set the style.
    text = re.sub("[\U0001d400-\U0001d7ff]", lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
    escaped = text.translate(_ESCAPES)
    return f"\\mathrm{{{escaped}}}" if is_name and len(text) > 1 else escaped


def _words(text: str) -> str:
    return f"\\text{{{text.translate(_ESCAPES)}}}" if text.strip() else " "


def _joined(parts: list[str]) -> str:
    """Two numbers side by side stay two numbers."""
    parts = list(filter(None, parts))
    return "".join(
        f"\\,{part}" if before[-1:].isdigit() and part[0].isdigit() and len(before + part) > 2 else part
        for before, part in zip(["", *parts], parts, strict=False)
    )


def _fraction(above: str, below: str, is_binomial: bool = False) -> str:
    return f"{{{above} \\atop {below}}}" if is_binomial else f"\\frac{{{above}}}{{{below}}}"


def _scripts(base: str, low: str, high: str) -> str:
    if not (low or high):
        return base
    base = base.strip() if _ONE_TERM.fullmatch(base) else f"{{{base}}}"
    return base + (f"_{{{low}}}" if low else "") + (f"^{{{high}}}" if high else "")


def _over(base: str, above: str) -> str:
    return f"\\{_ACCENTS[above]}{{{base}}}" if above in _ACCENTS else f"\\overset{{{above}}}{{{base}}}"


def _root(base: str, degree: str) -> str:
    return f"\\sqrt[{degree}]{{{base}}}" if degree else f"\\sqrt{{{base}}}"


def _fenced(opening: str, inner: str, closing: str) -> str:
    return f"{_token(opening)}{inner}{_token(closing)}"


def _matrix(rows: list[str]) -> str:
    return r"\begin{matrix} " + r" \\ ".join(rows) + r" \end{matrix}"


def _one_line(text: str) -> str:
    return " ".join(text.split())
