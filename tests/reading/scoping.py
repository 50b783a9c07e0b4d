"""Random definitions whose names collide, equated with a right or a wrong way to write them out."""

import re

NUMBERS = ("k", "k", "d", "2", "3", "1/2", "p", "sigma2", "trace(S)")
SHAPES = ("{} + {}", "{} - {}", "{}*{}", "-{}", "({})**2", "({})/2", "({} - {})*{}", "max({}, {})")
SPANS = ("1, 3", "1, p + 1", "1, p + 1", "2", "2, 2")


def definitions(rng):
    """Parameters and indices are named after variables, the model, definitions and each other."""
    defined = {}
    for name in rng.sample(["f", "g", "h"], rng.randint(1, 3)):
        names = ["k", "k", "d", "t", "t", "u", "u", "i", "sigma2", "p", *defined]
        parameters = list(dict.fromkeys(rng.sample(names, rng.choice([0, 1, 1, 2]))))
        defined[name] = parameters, _term(rng, 2, parameters, defined)
    left = _use(rng, name, 1, [], defined)
    if rng.random() < 0.3:
        index = rng.choice("ikt")
        inner = _use(rng, name, 0, [index], defined)
        left = f"sum({inner} for {index} in range({rng.choice(SPANS)}))"
    if rng.random() < 0.15:
        right = _use(rng, name, 1, [], defined)
    else:
        right = _pasted(left, defined, rng.random() < 0.8, rng.random() < 0.6)
    let = [f"{_call(name, names)} = {body}" for name, (names, body) in defined.items()]
    return f"{left} {rng.choice(['==', '==', '==', '<=', '!='])} {right}", [], let


def _call(name, arguments):
    return f"{name}({', '.join(arguments)})" if arguments else name


def _use(rng, name, depth, local, defined):
    return _call(name, [_term(rng, depth, local, defined) for _ in defined[name][0]])


def _term(rng, depth, local, defined):
    roll, visible = rng.random(), [name for name in defined if name not in local]
    if depth == 0 or roll < 0.1:
        return rng.choice(local if local and rng.random() < 0.6 else NUMBERS)
    if visible and roll < 0.45:
        return _use(rng, rng.choice(visible), depth - 1, local, defined)
    if roll > 0.8:
        index = rng.choice(["i", "i", "j", "k", "t", *defined])
        term = _term(rng, depth - 1, [*local, index], defined)
        return f"sum({term} for {index} in range({rng.choice(SPANS)}))"
    return rng.choice(SHAPES).format(*(_term(rng, depth - 1, local, defined) for _ in range(3)))


def _pasted(text, defined, brackets, inner_first):
    """Paste as a hurried reader would, so that an index may capture an argument.

    Without `inner_first`, a parameter does not reach the definitions that its body uses.
    """

    def wrapped(part):
        return f"({part})" if brackets else part

    def filled(body, values):
        return re.sub(r"(?<!for )\b\w+\b", lambda word: values.get(word[0], word[0]), body)

    for name, (parameters, body) in reversed(defined.items()):
        earlier = {x: defined[x] for x in list(defined)[: list(defined).index(name)]}
        if inner_first:
            visible = {x: definition for x, definition in earlier.items() if x not in parameters}
            body = _pasted(body, visible, brackets, True)
        uses = re.finditer(rf"(?<!for )\b{name}\b" + (r"(?=\()" if parameters else ""), text)
        for use in reversed(list(uses)):
            arguments, end = _arguments(text, use.end()) if parameters else ([], use.end())
            values = dict(zip(parameters, map(wrapped, arguments), strict=False))
            text = text[: use.start()] + wrapped(filled(body, values)) + text[end:]
    return text


def _arguments(text, opening):
    """The arguments in the bracket that opens there, and where it ends."""
    arguments, depth, start = [], 0, opening + 1
    for at in range(opening, len(text)):
        depth += (text[at] == "(") - (text[at] == ")")
        if depth == 0 or (depth == 1 and text[at] == ","):
            arguments.append(text[start:at].strip())
            start = at + 1
        if depth == 0:
            break
    return arguments, start
