"""Tables for LaTeX, in which labels stay text."""

import re

import pandas as pd

_SPELLED = {
    **{special: f"\\{special}" for special in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    # At the start of a row, \\ and the rules would take these for their options.
    "[": "{[}",
    "*": "{*}",
    # pdfLaTeX has no Greek in text.
    "β": r"$\beta$",
    "τ": r"$\tau$",
    "ρ": r"$\rho$",
    "†": r"\rlap{$^\dagger$}",
    "±": r"$\pm$",
    "–": "--",
}


def latex_text(text: object) -> str:
    r"""
    >>> print(latex_text("a_b% $x$ --"))
    a\_b\% \$x\$ -{}-
    """
    printable = "".join(each if each.isprintable() else " " for each in str(text))
    unligated = re.split(r"(?<=-)(?=-)", printable)
    return "{}".join(piece.translate(str.maketrans(_SPELLED)) for piece in unligated)


def latex_table(shown: pd.DataFrame, bold: pd.DataFrame, caption: str) -> str:
    """A `tabular` to \\input, which needs the booktabs package."""
    labels = shown.index.to_frame().map(latex_text)
    cells = shown.map(latex_text)
    cells = cells.mask(bold, r"\textbf{" + cells + "}")
    heading = map(latex_text, [*labels.columns, *cells.columns])
    rows = ([*left, *right] for left, right in zip(labels.values, cells.values, strict=True))
    lines = [
        f"% {latex_text(caption)}",
        rf"\begin{{tabular}}{{{'l' * labels.shape[1]}{'r' * cells.shape[1]}}}",
        r"\toprule",
        " & ".join(heading) + r" \\",
        r"\midrule",
        *(" & ".join(row) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"
