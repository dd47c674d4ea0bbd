"""Small files as people save them, for the tests of the readers."""

import random


def saved(folder, text, name="file.csv"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def links_of(network):
    return {frozenset(pair) for pair in network.labels[network.edges].tolist()}


def links(*pairs):
    return set(map(frozenset, pairs))


def _with_header(change):
    def respell(text):
        header, _, body = text.partition("\n")
        return f"{change(header)}\n{body}"

    return respell


def _shuffled(text):
    header, *rows = text.splitlines()
    random.Random(1).shuffle(rows)
    return "\n".join([header, *rows]) + "\n"


def _each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


# Each takes comma-separated text with a header and no quotes, and must not change its meaning.
RESPELLINGS = {
    "as it is": lambda text: text,
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "bare CR": lambda text: text.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons, decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "Excel's hint": lambda text: "sep=;\n" + text.replace(",", ";").replace(".", ","),
    "spaces around cells": lambda text: text.replace(",", " , "),
    "all quoted": _each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "upper-case header": _with_header(str.upper),
    "spaces in header": _with_header(lambda header: f" {header.title().replace(',', ' ,  ')} "),
    "header as comment": _with_header(lambda header: f"# {header}"),
    "no header": lambda text: text.partition("\n")[2],
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n  \n"),
    "rows of delimiters": lambda text: text.replace("\n", "\n,,\n"),
    "title": lambda text: "Field notes from the spring\n\n" + text,
    "titles with commas": lambda text: "Field notes, spring,\nExported,2024-03-01,\n,,\n" + text,
    "comments": lambda text: "# one, two\n" + text.replace("\n", "\n% a remark\n", 2),
    "trailing delimiter": _each_line(lambda line: line + ","),
    "empty first column": _each_line(lambda line: "," + line),
    "shuffled": _shuffled,
}
