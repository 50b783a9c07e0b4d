"""Families of texts. Each gives a claim, the conditions that matter to it, and definitions."""

import re

RELATIONS = ("==", "==", "==", "<=", ">=", "<", "!=")
ESTIMATORS = "{ridge(k)|liu(d)|ols|ridge(2*k)|k*ols|kibria_lukman(k)|liu2003(k, d)|pcr(1)}"


def pick(rng, pattern):
    """Make each choice `{a|b|c}` in the pattern, from the inside out."""
    while choice := re.search(r"\{([^{}]*)\}", pattern):
        chosen = rng.choice(choice[1].split("|"))
        pattern = pattern[: choice.start()] + chosen + pattern[choice.end() :]
    return pattern


def _renamed(text, name, new):
    return re.sub(rf"\b{name}\b", new, text)


def hidden_model(rng):
    """A parameter named after something that estimators and moments use."""
    name = pick(rng, "{beta|ols|S|s|sigma2|k|k|d|b|b}")
    estimator = "b" if name == "b" else pick(rng, ESTIMATORS)
    moments = "mse(E)|var(E)|norm2(bias(E))|dot(mean(E), s)"
    body = pick(rng, f"{{{moments}|dot(E, beta)|sigma2*norm2(E)|lam(1)*dot(pc(1), E)**2}}")
    let = [f"e = {estimator}"] if name != "b" and rng.random() < 0.4 else []
    let.append(f"f({name}) = {_renamed(body, 'E', 'e' if let else estimator)}")
    own = pick(rng, ESTIMATORS) if name == "b" else name
    argument = pick(rng, f"{{2|3|1|0|1/2}}*{own}")
    plain = _renamed(body, "E", estimator)
    right = rng.choice([f"f({own})", *[_renamed(plain, name, f"({argument})")] * 2])
    return f"f({argument}) {rng.choice(RELATIONS)} {right}", [], let


def recursion(rng):
    """A recursion, against its first steps written out, or against itself one step on."""
    count, value = pick(rng, "{j|j|m|q|k}"), pick(rng, "{t|t|d|r}")
    bound, step = rng.randint(0, 1), rng.choice([1, 1, 2])
    first = pick(rng, f"{{1|0|{value}|d|{count}}}")
    rule = pick(rng, f"{{{value}*R|R + {count}|{count}*R|{value} - R|2*R + g|R + lam({count})}}")
    passed = pick(rng, f"{{{value}|{value}|{value} - 1|2*{value}|{count}}}")
    again = rule.replace("R", f"f({count} - {step}, {passed})")
    body = pick(
        rng,
        f"{{{first} if {count} {{==|==|<=}} {bound} else {again}"
        f"|{again} if {count} {{>|!=}} {bound} else {first}}}",
    )
    let = [f"f({count}, {value}) = {body}", *[pick(rng, "g = {k|d} + 1")] * ("g" in rule)]

    def unrolled(steps, argument):
        at = {count: str(bound + steps * step), value: f"({argument})"}

        def fill(text):
            return re.sub(r"\w+", lambda word: at.get(word[0], word[0]), text)

        if steps == 0:
            return fill(first)
        return fill(rule).replace("R", f"({unrolled(steps - 1, fill(passed))})")

    steps, argument = rng.randint(0, 2), pick(rng, "{k|d|2|k + 1|r}")
    start = rng.choice([*[str(bound + steps * step)] * 4, "m", "p", "-1", "3", "r", "3/2"])
    right = unrolled(steps + (rng.random() < 0.2), argument)
    return f"f({start}, {argument}) {rng.choice(RELATIONS)} {right}", [], let


def ranges(rng):
    """Loops that may be empty or leave their range, against the same terms listed another way."""
    fold = pick(rng, "{sum|sum|sum|prod|min|max|all|any}")
    index = pick(rng, "{i|i|j|k|q}")
    term = pick(rng, "{lam(#)|lam(#)|lam(# + 1)|lam(p + 1 - #)|#*k|# - d|1/#|dot(pc(#), ols)**2|f}")
    let = [pick(rng, "f = {lam(i)|i + k|lam(j)/(lam(j) + k)}")] * (term == "f")
    if fold in ("all", "any"):
        term += pick(rng, " {>|>=|==|<=} {0|lam(1)|lam(p)|lam(#)|2}")
    low, high = pick(rng, "{1|1|1|1|0|2}"), pick(rng, "{p + 1|p + 1|p + 1|p|p + 2|q + 1|1|2|3|4}")
    more = pick(rng, "{||| if # {>|!=|<|<=} {1|p|2}| for {j|t|#} in range({1|#}, {#|3|# + 1})}")
    more = "" if fold in ("min", "max") else more

    def loop(name, at, span):
        return f"{fold}({(term + ' for @ in ' + span + more).replace('#', at).replace('@', name)})"

    left = loop(index, index, f"range({high})" if low == "0" else f"range({low}, {high})")
    others = [
        loop("u", "u", f"range({low}, {high})"),
        loop("u", "u", pick(rng, f"range({{{low}|1}}, {high} {{+|-}} 1)")),
        pick(rng, "{True|False}" if fold in ("all", "any") else "{0|1|trace(S)|lam(1)|lam(p)}"),
    ]
    joint = {"sum": " + ", "prod": "*", "all": " and ", "any": " or "}.get(fold)
    if high.isdigit() and not more and int(low) < int(high):
        terms = [f"({term.replace('#', str(at))})" for at in range(int(low), int(high))]
        others += [joint.join(terms) if joint else f"{fold}({', '.join(terms * 2)})"] * 3
    right = rng.choice(others)
    if fold in ("all", "any"):
        claim = rng.choice([f"iff({left}, {right})", f"iff({left}, {right})", left, f"not {left}"])
    else:
        claim = f"{left} {rng.choice(RELATIONS)} {right}"
    return pick(rng, "{||||p < 2 or |p > 1 and |k <= 0 or }") + claim, [], let


def sizes(rng):
    """Identities of linear algebra, on terms whose sizes may or may not fit."""
    shapes = {
        "x": "x in Vector",
        "z": "z in Vector({m|m|2|p|1|p + 1})",
        "A": "A in Matrix{||(m, m)|(2, 2)}",
        "R": "R in Matrix({1, p|m, p|p, 1|p, m|2, p|p, p})",
    }
    vector = "{x|x|ols|ols|beta|z|z|[1, 2]|[k]|[1, 0, k]|(R @ ols)|unit(1)|unit(2)|unit(1, 2)}"
    square = "{S|S|A|A|I|R|(R.T @ R)|(R @ R.T)|[[2, 1], [1, 1]]|[[k]]|(A + I)|outer(z, z)}"
    law = pick(
        rng,
        "{dot(U, V) == dot(V, U)|norm2(U + V) {>= 0|== norm2(U) + norm2(V)}|U + V == V + U"
        "|dot(U, V)**2 {<=|==} norm2(U)*norm2(V)|trace(outer(U, V)) == dot(U, V)"
        "|M @ N == N @ M|trace(M @ N) == {trace(N @ M)|trace(M)*trace(N)}|(M + N).T == M.T + N.T"
        "|(M @ N).T == {N.T @ M.T|M.T @ N.T}|U.T @ M @ V == dot({M.T|M} @ U, V)|M @ I == M"
        "|trace(M + k*I) == trace(M) + k*{p|p|m|2|1}|I @ U == U|U - U == 0|M*N == N*M"
        "|{mse|var}(M @ ols) >= 0|M**2 == M @ M|det(k*M) == k**{p|2|1}*det(M)|M + k == k + M"
        "|norm2(U) >= 0 and p {==|<=|>=} {1|2}|p != 2 or dot(U, V) == dot(V, U)}",
    )
    terms = {name: pick(rng, vector if name in "UV" else square) for name in "UVMN"}
    let = [f"{name} = {terms.pop(name)}" for name in "UM" if name in law and rng.random() < 0.2]
    claim = re.sub("[UVMN]", lambda name: terms.get(name[0], name[0]), law)
    used = re.findall(r"\w+", " ".join([claim, *let]))
    where = [pick(rng, shape) for name, shape in shapes.items() if name in used]
    return claim, where + [pick(rng, "p {==|<=} 2")] * (rng.random() < 0.15), let


# A function of #, and its derivative. Some mention k or d as well.
SLOPES = (
    ("#**3", "3*#**2"),
    ("#*d", "d"),
    ("#*k", "k"),
    ("#**2*d + k", "2*#*d"),
    ("1/(1 + #**2)", "-2*#/(1 + #**2)**2"),
    ("abs(#)", "#/abs(#)"),
    ("sqrt(#**2)", "1"),
    ("max(#, 1)", "(1 if # > 1 else 0)"),
    ("(# if # > 1 else 1)", "(1 if # > 1 else 0)"),
    ("sum(#*i for i in range(1, 3))", "3"),
    ("sum(#*k for k in range(1, 3))", "3"),
    ("trace(inv(S + #*I))", "-trace(inv(S + #*I)**2)"),
    ("var(#*ols)", "2*#*var(ols)"),
    ("dot(beta, liu(#))", "dot(beta, inv(S + I) @ ols)"),
    ("diff(k**2*#, k)", "2*k"),
)


def derivatives(rng):
    """A derivative reached through definitions and parameters, or in a variable that has a tie."""
    function, slope = rng.choice(SLOPES)
    name, at = pick(rng, "{k|k|t}"), pick(rng, "{k|k|0|2|d|2*k|k**2|k + d}")
    in_k, in_name = function.replace("#", "k"), function.replace("#", name)
    left, let, point = rng.choice(
        [
            (f"diff({in_k}, k)", [], "k"),
            ("diff(f, k)", [f"f = {in_k}"], "k"),
            (f"diff(f({at}), k)", [f"f({name}) = {in_name}"], at),
            (f"g({at})", [f"g({name}) = diff({in_name}, {name})"], at),
            (f"g({at})", [f"f = {in_k}", f"g({name}) = diff(f, {name})"], at),
            (f"g({at})", [f"f({name}) = {in_name}", "g(k) = diff(f(k), k)"], at),
            (f"g({in_k})", ["g(u) = diff(u, k)"], "k"),
            (f"h({at})", ["g(u) = diff(u, k)", f"h({name}) = g({in_name})"], at),
            (f"g({at}, {in_k})", [f"g({name}, u) = diff(u + {in_name}, {name})"], at),
            (f"diff(g({at}), k)", [f"g({name}) = {name}*diff({in_name}, {name})"], at),
            (f"diff({function.replace('#', 'd')}, k)", [], "d"),
        ]
    )
    right = pick(rng, "{@|@|@|@|0|0|2*@|@ + k}").replace("@", slope.replace("#", f"({point})"))
    tie = pick(rng, "{d == 2*k|k == d/2|d - k == 1|d == k**2|d == dot(ols, unit(1)) + k|d < k}")
    where = ["k > 0", tie] if rng.random() < 0.25 else []
    return f"{left} {rng.choice(RELATIONS[:5])} {right}", where, let


def integers(rng):
    """A claim that holds for integers only, beside a use of its variable that may make it one."""
    law = pick(rng, "{r**2 >= r|r*(r - 1) == 0|r <= 0 or r >= 1|2*r != 1|r*r >= 0|r + 1 > r}")
    use = pick(
        rng,
        "{k**r|k^(2*r)|2**r|(k + 1)**(r + 1)|f(r)|f(2)|sum(lam(r) for r in range(1, p + 1))"
        "|sum(r**i for i in range(3))|trace(r*S)|g(1)|sqrt({r|-norm2(ols)|-k|k - r})|1/(r - r)}",
    )
    let = {"f": [pick(rng, "f(t) = {k**t|t**2|t*k}")], "g": ["g(r) = lam(r)"]}.get(use[0], [])
    if rng.random() < 0.3:  # r steps down beside the counter of a recursion
        use = pick(rng, "f({2|2|3}, r)**2*{k**r|k**r|2**r|k}")
        let = [pick(rng, "f(j, t) = 1 if j == 0 else {t|t|k}*f(j - 1, {t - 1|t - 1|t})")]
        law = pick(rng, f"{{{law}|{use} == 0}}")
    claim = pick(rng, f"{{({law}) and {use} >= 0|{use} < 0 or {law}|implies({use} >= 0, {law})}}")
    return claim, [pick(rng, "{0 <= r <= 1|0 <= r <= 2|r >= 0|r in Integer}")], let


def _tree(rng, depth, leaves, shapes):
    """One tree twice: with some of its brackets dropped, and with all of them."""
    if depth == 0:
        return (pick(rng, leaves),) * 2
    shape = pick(rng, shapes)
    branches = [_tree(rng, rng.randrange(depth), leaves, shapes) for _ in range(shape.count("#"))]
    loose = [
        f"({bare})" if bare != full and rng.random() < 0.2 else bare for bare, full in branches
    ]
    shape = shape.replace("#", "{}")
    return shape.format(*loose), f"({shape.format(*(full for _, full in branches))})"


def _with_pasted_signs(rng, text):
    pasted = {"**": "^", "*": "·×", "-": "−", "<=": "≤", ">=": "≥", "!=": "≠"}
    return re.sub(r"\*\*?|-|[<>!]=", lambda sign: rng.choice([sign[0], *pasted[sign[0]]]), text)


def arithmetic(rng):
    """Precedence among signs, powers and superscripts."""
    shapes = "{# + #|# - #|# - #|#*#|#/#|#/#|-#|#**{2|3|-1|-2}|#**2|#{²|³}|#{²|³|⁻¹|¹}}"
    loose, full = _tree(rng, 3, "{k|k|d|2|3|0.1|1e-1|1.5|lam(1)|abs(d)}", shapes)
    for raised, plain in (("²", "**2"), ("³", "**3"), ("⁻¹", "**-1"), ("¹", "**1")):
        full = full.replace(raised, plain)
    if rng.random() < 0.2:  # the reading in which a superscript is only another way to write `**`
        full = loose.replace("²", "**2").replace("³", "**3")
    return f"{_with_pasted_signs(rng, loose)} == {full}", [], []


def logic(rng):
    """Precedence among connectives, chains and choices, which stop once their value is known."""
    leaves = "{{k|d|0} {<|<=|>=|!=|==} {1|d|k}{||| < 2| != k| >= d}|1/k > 0|True|False|p > 1}"
    shapes = "{# and #|# or #|# and #|# or #|not #|implies(#, #)|(k if # else -k + 1) > 0}"
    loose, full = _tree(rng, 3, leaves, shapes)
    return f"iff({_with_pasted_signs(rng, loose)}, {full})", [], []
