"""Seeded shell scripts, which hand their variables to `gcloud` with a tag for each place and call."""

import random

NAMES = ["A", "B", "C", "N"]
FUNCTIONS = ["f0", "f1", "f2"]


class Generator:
    def __init__(self, seed, straight):
        self.random = random.Random(seed)
        self.straight = straight
        self.tags = 0
        self.function = None  # The index of the one that is being written.

    def pick(self, *choices):
        return self.random.choice(choices)

    def tag(self):
        self.tags += 1
        return f'"$1.{self.tags}"' if self.function is not None else f"{self.tags}"

    def value(self):
        name, number = self.pick(*NAMES), self.random.randrange(1, 9)
        known = [
            f"{number}",
            f"v4-{number}",
            f"${name}",
            f'"${{{name}}}x"',
            f"'${name}'",
            f"\\${name}",
            f"$'a\\'{number}'",
            f'"a ${name}"',
            f"$((I * {number} - (I + 1) % 3))",
            f"$((I += {number}))",
            "$((I++))",
            f"${{{name}:-{number}}}",
            f"${{{name}:+{number}}}",
            f"${{{name}:={number}}}",
            f'"${{{name}#*-}}"',
            f"${{{name}%%[0-9]*}}",
            '"${L[*]}"',
            '""',
        ]
        unknown = [
            f"$(echo {number})",
            f"`echo ${name}`",
            "$GIVEN",
            f"${{GIVEN:+${{{name}:=7}}}}",
            "$((I > 1 ? I-- : 3))",
        ]
        return self.pick(*known, *([] if self.straight else unknown + ['"$2"'] * (self.function is not None)))

    def test(self):
        name = self.pick(*NAMES)
        return self.pick("true", "false", "coin", "coin", f'[ "${name}" = 1 ]', f"[[ ${name} == v* ]]", "((I > 2))")

    def use(self):
        words = " ".join(f'"${name}"' for name in self.random.sample([*NAMES, "I"], 3))
        return f"gcloud {self.tag()} {words} " + self.pick("", f"${self.pick(*NAMES)}", '"${L[@]}"', "\\\n  x")

    def simple(self, in_loop):
        name, other = self.random.sample(NAMES, 2)
        forms = [
            *[lambda: f"{name}={self.value()}"] * 4,
            *[self.use] * 5,
            lambda: f"{name}={self.value()} {other}=${name}",
            lambda: f"export {name}={self.value()} {other}=${name}",
            lambda: f"{name}+={self.value()}",
            lambda: f"{name}={self.value()} {self.use()}",
            lambda: f"unset {name}",
            lambda: self.pick("((I += 2))", "let I=I*2", ": $((I -= 1))", "((++I))"),
            lambda: self.pick('L+=(a "b c")', f'L=("${name}" 2)', "L=()"),
            lambda: f"({name}={self.value()}; {self.use()})",
            lambda: f"{name}=9 | cat",
            lambda: f": $({name}=9; cat <<E\nit's )\nE\n)",
            lambda: f"cat >/dev/null <<E\n${{{name}{':-' if self.straight else ':='}5}} it's\n{name}=9\nE\n:",
        ]
        if not self.straight:
            callable_functions = FUNCTIONS[: self.function]
            forms += [
                lambda: f"read -r {name} <<<5",
                lambda: f"printf -v {name} %d 6",
                lambda: f"eval {name}=8",
                lambda: f"L[1]={self.value()}",
                lambda: f"echo 3 | read {name}",
                lambda: f"{self.test()} && {self.pick('break', 'continue', 'break 2') if in_loop else ':'}",
                lambda: f"{self.test()} || {'return' if self.function is not None else ':'}",
                lambda: f"local {name}{self.pick('', '=4')}" if self.function is not None else "coin && coin && exit",
            ]
            if callable_functions:
                forms += [lambda: f"{self.pick('', f'{name}=2')} {self.pick(*callable_functions)} {self.tag()} 3"] * 3
        return self.pick(*forms)()

    def statement(self, depth, in_loop):
        if self.straight or depth == 0 or self.random.random() < 0.6:
            return self.simple(in_loop)

        def body(loop=in_loop):
            return self.block(self.random.randrange(1, 4), depth - 1, loop)

        forms = [
            lambda: f"if {self.test()}; then\n{body()}\nfi",
            lambda: (
                f"if {self.test()}; then\n{body()}\nelif {body()}\n{self.test()}; then\n{body()}\nelse\n{body()}\nfi"
            ),
            lambda: f"{self.test()} && {{\n{body()}\n{self.test()}; }} {self.pick('&&', '||')} {{\n{body()}\n}}",
            lambda: f"for {self.pick(*NAMES)} in {self.pick('', '1 2', 'a b c')}; do\n{body(True)}\ndone",
            lambda: f"while fuel && coin; do\n{body(True)}\ndone",
            lambda: f"for ((I = 0; I < 2; I++)); do fuel || break\n{body(True)}\ndone",
            lambda: (
                f"case ${self.pick(*NAMES)} in\n1 | v*)\n{body()}\n{self.pick(';;', ';&')}\n"
                f"{self.pick('*', '2')})\n{body()}\nesac"
            ),
            lambda: f"(\n{body(False)}\n)",
        ]
        return self.pick(*forms)()

    def block(self, size, depth, in_loop):
        return "\n".join(self.statement(depth, in_loop) for _ in range(size))

    def script(self):
        lines = ["A=1 B=v4-8 C= N=4 I=1", "L=(x)"]
        for index, name in enumerate([] if self.straight else FUNCTIONS):
            self.function = index
            lines.append(f"{name}() {{\n{self.block(3, 2, False)}\n}}")
        self.function = None
        return "\n".join([*lines, self.block(12, 2, False), self.use(), ""])
