"""Generates random differentiable functions, each written both in Slang and in Python."""

import math
import random
from contextlib import contextmanager

INPUTS = 3
MAX_DEPTH = 4
MAX_TRIPS = 3

PRELUDE = """
struct State : IDifferentiable
{
    double2 at;
    int visits;
    double weight;
}

[Differentiable] double bump(double x) { return x / (1 + x * x); }

[Differentiable] double pick(double cells[4], int i) { return cells[i % 4] * cells[1]; }

double ripple(double x) { return sin(2 * x); }
[ForwardDerivativeOf(ripple)]
[Differentiable]
DifferentialPair<double> rippleForward(DifferentialPair<double> x)
{
    return diffPair(ripple(x.p), 2 * cos(2 * x.p) * x.d);
}
[BackwardDerivativeOf(ripple)]
void rippleBackward(inout DifferentialPair<double> x, double upstream)
{
    x = diffPair(x.p, 2 * cos(2 * x.p) * upstream);
}
"""

PYTHON_PRELUDE = {
    **{name: getattr(math, name) for name in ("sin", "cos", "tanh", "atan", "exp", "log", "sqrt")},
    "bump": lambda x: x / (1 + x * x),
    "pick": lambda cells, i: cells[i % 4] * cells[1],
    "ripple": lambda x: math.sin(2 * x),
}

# Expressions that mean the same in both languages, and stay small when their operands are.
UNARY = ["sin({})", "cos({})", "tanh({})", "atan({})", "bump({})", "ripple({})", "abs({})", "exp(sin({}))", "-({})"]
BINARY = [
    "({} + {}) / 2",
    "({} - {}) / 2",
    "sin({}) * {}",
    "sin({} * {})",
    "{} / (2 + cos({}))",
    "min({}, {})",
    "max({}, {})",
    "log(2 + sin({})) * sqrt(2 + cos({}))",
]


class Function:
    """`double NAME(double x, double y, inout double z, int n)`, which may call the functions named in `callees`."""

    def __init__(self, name, rng: random.Random, callees):
        self.rng = rng
        self.callees = callees
        self.slang = [
            "[Differentiable]",
            f"double {name}(double x, double y, inout double z, int n)",
            "{",
            "    double a = x * y, b = 0.5, t = z;",
            "    double cells[4] = { x, y, z, 1 };",
            "    double saved[4] = cells;",
            "    State s = { double2(y, z), 0, x };",
        ]
        self.python = [
            f"def {name}(x, y, z, n):",
            "    a, b, t, cells = x * y, 0.5, z, [x, y, z, 1.0]",
            "    saved = list(cells)",
            "    s = Object(at=Object(x=y, y=z), visits=0, weight=x)",
        ]
        self.depth = 1
        self.counters = []
        self.names = 0
        self.block(rng.randint(3, 6), can_break=False)
        self.leave("a + b * t + cells[n % 4] + s.at.x * s.weight + s.at.y")
        self.slang.append("}")

    def line(self, slang, python):
        if slang is not None:
            self.slang.append("    " * self.depth + slang)
        if python is not None:
            self.python.append("    " * self.depth + python)

    def both(self, text):
        self.line(text + ";", text)

    def leave(self, value):
        self.line(f"return {value};", f"return {value}, z")

    @contextmanager
    def nested(self, slang, python, closing="}"):
        self.line(slang + " {", python + ":")
        self.depth += 1
        yield
        self.line(None, "pass")
        self.depth -= 1
        self.line(closing, None)

    def integer(self):
        terms = ["n", "s.visits", *self.counters, *self.counters]
        return f"({self.rng.choice(terms)} + {self.rng.choice(terms)} + {self.rng.randrange(4)})"

    def place(self):
        cell = f"cells[{self.rng.choice([self.integer() + ' % 4', self.rng.randrange(4)])}]"
        return self.rng.choice(["a", "a", "b", "x", "z", "t", "s.at.x", "s.at.y", "s.weight", cell, cell])

    def expression(self, depth=2):
        kind = self.rng.random()
        if depth == 0 or kind < 0.15:
            return self.rng.choice([self.place(), self.place(), self.place(), "y"])
        if kind < 0.4:
            return self.rng.choice(UNARY).format(self.expression(depth - 1))
        if kind < 0.45:
            return f"bump(pick({self.rng.choice(['cells', 'saved'])}, {self.integer()}))"
        if kind < 0.55:
            return f"sin({self.expression(depth - 1)} * ({self.integer()} % 3))"
        return "(" + self.rng.choice(BINARY).format(self.expression(depth - 1), self.expression(depth - 1)) + ")"

    def condition(self):
        if self.rng.random() < 0.5:
            return f"{self.integer()} % {self.rng.randint(2, 3)} == 0"
        return f"{self.place()} < {self.place()} + {self.rng.choice([-0.28125, 0.09375, 0.34375])}"

    def block(self, length, can_break):
        for _ in range(length):
            choices = [self.assign] * 4 + [self.visit, self.copy, self.exit, self.exit]
            choices += [self.call] * bool(self.callees)
            if self.depth < MAX_DEPTH:
                choices += [self.branch, self.branch, self.loop, self.loop, self.loop, self.switch]
            self.rng.choice(choices)(can_break)

    def assign(self, _):
        self.both(f"{self.place()} {self.rng.choice(['=', '=', '+=', '*='])} {self.expression()}")

    def visit(self, _):
        self.both("s.visits += 1")

    def copy(self, _):
        target, source = self.rng.sample(["cells", "saved"], 2)
        self.line(f"{target} = {source};", f"{target} = list({source})")

    def call(self, _):
        arguments = f"{self.rng.choice(self.callees)}({self.expression(1)}, {self.expression(1)}, t, {self.integer()})"
        self.line(f"b = {arguments};", f"b, t = {arguments}")
        self.both("b = bump(b)")

    def exit(self, can_break):
        condition = self.condition()
        with self.nested(f"if ({condition})", f"if {condition}"):
            if self.rng.random() < 0.4:
                self.assign(can_break)
            if self.counters and self.rng.random() < 0.85:
                self.both(self.rng.choice(["break", "continue"]) if can_break else "continue")
            else:
                self.leave(self.expression())

    def branch(self, can_break):
        condition = self.condition()
        with self.nested(f"if ({condition})", f"if {condition}"):
            self.block(self.rng.randint(1, 2), can_break)
        if self.rng.random() < 0.5:
            with self.nested("else", "else"):
                self.block(self.rng.randint(1, 2), can_break)

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def switch(self, _):
        chosen = self.fresh("k")
        selector = f"{self.integer()} % 3"
        self.line(f"switch ({selector}) {{", f"{chosen} = {selector}")
        for label, test, closing in [
            ("case 0:", "== 0", "}"),
            ("case 1:", "<= 1", "} break;"),
            ("default:", "== 2", "} break;"),
        ]:
            with self.nested(label, f"if {chosen} {test}", closing):
                self.block(1, can_break=False)
        self.line("}", None)

    def loop(self, _):
        i = self.fresh("i")
        count = self.rng.choice([f"1 + {self.integer()} % {MAX_TRIPS}", str(MAX_TRIPS)])
        self.line(f"int {i}End = {count};", f"{i}End = {count}")
        bound = f"[MaxIters({MAX_TRIPS})] "
        forms = [
            (bound + f"for (int {i} = 0; {i} < {i}End; {i}++)", f"for {i} in range({i}End)", "}"),
            (bound + f"for (int {i} = 2 * {i}End; {i} > 0; {i} -= 2)", f"for {i} in range(2 * {i}End, 0, -2)", "}"),
            (f"[ForceUnroll] for (int {i} = 0; {i} < 2; {i}++)", f"for {i} in range(2)", "}"),
            (f"int {i} = 0; {bound}while ({i}++ < {i}End)", f"for {i} in range(1, {i}End + 1)", "}"),
            (f"int {i} = 0; {bound}do", f"for {i} in range({i}End)", f"}} while (++{i} < {i}End);"),
        ]
        self.counters.append(i)
        with self.nested(*self.rng.choice(forms)):
            self.block(self.rng.randint(1, 4), can_break=True)
        self.counters.pop()


class Object:
    def __init__(self, **fields):
        self.__dict__.update(fields)


def generate(seed, count):
    """The Slang source of functions `f0` to `f<count - 1>`, and the same functions in Python."""
    rng = random.Random(seed)
    helpers = [Function(f"helper{index}", rng, []) for index in range(2)]
    functions = helpers + [Function(f"f{index}", rng, ["helper0", "helper1"]) for index in range(count)]
    scope = {**PYTHON_PRELUDE, "Object": Object}
    exec("\n".join(line for function in functions for line in function.python), scope)
    source = PRELUDE + "\n".join(line for function in functions for line in function.slang)
    return source, [scope[f"f{index}"] for index in range(count)]
